tailwatch_tool_library(cli)
target_compile_definitions(tailwatch_cli PRIVATE TAILWATCH_VERSION="${PROJECT_VERSION}")
