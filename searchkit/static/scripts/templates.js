/* Renders the server's templates in the browser, so that both results pages have one markup. */

import { element } from "../../web/static/drawing.js";
import { firstOffered } from "../../web/static/site.js";
import { labelOfField } from "./words.js";

/** @type {Record<string, Record<string, string>>} By language, where they differ from the English. */
const TEMPLATES = null;
/** @type {string[]} Those of the languages that the site has pages in. */
const SPOKEN = null;

const preferred = new URLSearchParams(location.search).get("pl")?.split(",") ?? [];
export const language = firstOffered([...preferred, ...navigator.languages], SPOKEN) ?? SPOKEN[0];
/** @type {Record<string, string>} */
const texts = { ...TEMPLATES.en, ...TEMPLATES[language] };
const policy = /** @type {any} */ (window).trustedTypes?.createPolicy("searchkit", { createHTML: String });

/** Markup that is safe already. Any other text is escaped. */
class Html extends String {}

/** @type {(value: unknown) => string} */
function markupOf(value) {
  if (Array.isArray(value)) return value.map(markupOf).join("");
  if (value instanceof Html) return String(value);
  if (value instanceof Element) return value.outerHTML;
  return value === false ? "" : String(value ?? "").replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

/** A variable that is not given is empty, and so is a `$Tname`.
 * @type {(name: string, values?: Record<string, unknown>) => Html} */
export function render(name, values = {}) {
  const filled = texts[name].replace(/\$(\w+)(?::s\((\w+)\))?/g, (_, used, wanted) =>
    wanted ? (values[used] === wanted ? "selected" : "") : markupOf(values[used]),
  );
  return new Html(filled);
}

/** @param {unknown} content */
export function nodesOf(content) {
  const holder = element("template");
  holder.innerHTML = policy?.createHTML(markupOf(content)) ?? markupOf(content);
  return /** @type {DocumentFragment} */ (holder.content);
}

/** @type {(name: string, values?: Record<string, unknown>) => string} */
export const plain = (name, values) => nodesOf(render(name, values)).textContent.trim();

export const number = (/** @type {number} */ value) => value.toLocaleString(language, { maximumFractionDigits: 8 });

/** @param {string} name */
export const fieldLabel = (name) => (`field_${name}` in texts ? plain(`field_${name}`) : labelOfField(name));

/** @type {(name: string, value: Value) => string} */
export function valueLabel(name, value) {
  if (typeof value === "number") return number(value);
  return name === "in_stock" && /^(true|false)$/.test(value) ? plain(`stock_${value}`) : value;
}

/** @param {string} tag */
export function languageName(tag) {
  const [code, ...region] = tag.split("-");
  const named = (/** @type {string} */ own) => texts.language_names.split("\n").find((line) => line.startsWith(`${own} `))?.slice(own.length + 1);
  return named(tag) ?? [named(code) ?? code, ...region.map((part) => part.toUpperCase())].join(" ");
}
