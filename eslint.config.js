import js from "@eslint/js";

export default [
  {
    ...js.configs.recommended,
    files: ["tools/program/report/page/*.js"],
    // A report is opened in whatever browser its reader has.
    languageOptions: { ecmaVersion: 2022, sourceType: "script" },
    rules: {
      ...js.configs.recommended.rules,
      // The files are joined into one script, and the type checker sees them together.
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      eqeqeq: "error",
      "prefer-const": "error",
      "max-len": ["error", 140],
      "no-restricted-properties": [
        "error",
        { property: "innerHTML" },
        { property: "outerHTML" },
        { property: "insertAdjacentHTML" },
      ],
    },
  },
];
