"use strict";

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {Report} */
const report = JSON.parse(byId("data").textContent || "");

/**
 * Strings become text nodes, so names from the user's file are never markup.
 * @param {string} tag With any classes: "p.help".
 * @param {...(Node | string)} children
 */
function element(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const made = document.createElement(name);
  made.classList.add(...classes);
  made.append(...children);
  return made;
}

/**
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function shape(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  made.append(...children);
  return made;
}

/**
 * @param {string} text
 * @param {() => void} action
 * @param {string} [label] For a button whose text is a symbol.
 */
function button(text, action, label) {
  const made = /** @type {HTMLButtonElement} */ (element("button", text));
  made.addEventListener("click", action);
  if (label) made.title = made.ariaLabel = label;
  return made;
}

/**
 * @param {string[]} titles
 * @param {(Node | string)[][]} rows
 */
function table(titles, rows) {
  const head = element("tr", ...titles.map((title) => element("th", title)));
  return element("table", head, ...rows.map((row) => element("tr", ...row.map((cell) => element("td", cell)))));
}

/** @param {string} name Of a variable in the style sheet. */
function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** @param {number} count */
function grouped(count) {
  return Math.round(count).toLocaleString("en");
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} count An expected one, which may be far below 1. */
function roughly(count) {
  return count >= 10 ? grouped(count) : count < 0.01 ? "under 0.01" : String(Number(count.toPrecision(2)));
}

/**
 * With enough digits to show a change of `difference`.
 * @param {number | null} value
 * @param {number} difference
 */
function figure(value, difference) {
  if (value === null || !Number.isFinite(value)) return "–";
  const order = (/** @type {number} */ x) => Math.floor(Math.log10(Math.abs(x)));
  const needed = difference ? 2 + order(value) - order(difference) : 6;
  const shown = Number(value.toPrecision(Math.min(Math.max(needed, 3), 14)));
  const far = shown !== 0 && (Math.abs(shown) >= 1e6 || Math.abs(shown) < 1e-4) && needed < 6;
  return far ? shown.toExponential() : String(shown);
}

/** @param {string} time ISO 8601, or a number of seconds. */
function plainTime(time) {
  return time.includes("T") ? time.replace("T", " ").replace(/(Z|[+-]\d\d:\d\d)$/, "") : `${time} s`;
}

/** @param {MonitorEvent} event */
function when(event) {
  return event.time ? plainTime(event.time) : `row ${grouped(event.row)}`;
}

/** @param {string[]} words */
function listed(words) {
  return words.length < 2 ? words.join("") : `${words.slice(0, -1).join(", ")} and ${words[words.length - 1]}`;
}
