/* The parts of a result that the dialog and the static results page both draw. */

/** @type {(tag: string, attributes?: Record<string, string | number>, ...children: (Node | string)[]) => any} */
export function element(tag, attributes = {}, ...children) {
  const made = /^(svg|path)$/.test(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** The marks count characters, where a string's own indexes count UTF-16 units.
 * @type {(text: string, marks: number[][]) => (string | HTMLElement)[]} */
export function marked(text, marks) {
  const letters = [...text];
  const edges = [0, ...marks.flat(), letters.length];
  const pieces = edges.slice(1).map((end, at) => letters.slice(edges[at], end).join(""));
  return pieces.map((piece, at) => (at % 2 ? element("mark", {}, piece) : piece));
}

/** A browser would go by the first letter alone.
 * @param {string} text */
export function directionOf(text) {
  return 3 * text.match(/[\u0590-\u08ff]/g)?.length > text.match(/\p{L}/gu)?.length ? "rtl" : "auto";
}

/** Gives a result's price, or the range of its prices.
 * @type {(fields: Record<string, any[]>, language: string) => string} */
export function priceOf({ price, currency: [currency = ""] = [] }, language) {
  const isCode = /^[A-Z]{3}$/.test(currency);
  /** @type {Intl.NumberFormatOptions} */
  const form = isCode ? { style: "currency", currency } : { minimumFractionDigits: /[¥￥]/.test(currency) ? 0 : 2 };
  const ends = new Set([Math.min(...price), Math.max(...price)]);
  const formOf = (/** @type {number} */ amount) => (amount && Math.abs(amount) < 1 ? { ...form, maximumFractionDigits: 8 } : form);
  return [...ends].map((amount) => (isCode ? "" : currency) + amount.toLocaleString(language, formOf(amount))).join(" – ");
}

const SOLD_OUT = "false f no n 0 0.0 outofstock soldout discontinued unavailable notavailable oos nein".split(" ");

/** Reads `in_stock` as `says_sold_out` does, in text/fields.py.
 * @param {Record<string, any[]>} fields */
export const isSoldOut = (fields) => SOLD_OUT.includes(String(fields.in_stock?.[0]).toLowerCase().replace(/.*\/|[\s_-]/g, ""));

/** Gives a query without some of its words.
 * @type {(query: string, words: string) => string} */
export const without = (query, words) => query.replace(words, "").replace(/\s+/g, " ").trim() || "*";
