/* Filters, counts and sorts pages by their fields. */

import { union } from "./lexicon.js";
import { QueryError } from "./parser.js";
import { languageCode } from "./translations.js";
import { LEVEL, gather, keyOf, pathsTo } from "./words.js";

/** @import { Store } from "./store.js" */
/** @typedef {{value: Value, key: string, number: number, pages: number[]}} Entry */

const { MOST_VALUES } = constantsOf("search.facets");
const { MOST_KEYS } = constantsOf("search.sorting");

const numberIn = (/** @type {Value} */ value) => (typeof value === "number" || /^-?(\d+(\.\d+)?|\.\d+)$/.test(value) ? Number(value) : NaN);

const secondsIn = (/** @type {string} */ text) => Date.parse(/[T ]\d[\d:.]*$/.test(text) ? `${text.replace(" ", "T")}Z` : text) / 1000;
const PERIOD = /^(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?$|^today$/i;

/** Gives the start and the end of a year, a month, a day or `today`, in seconds.
 * @param {string} text */
function periodOf(text) {
  const [, year, month, day] = (/^today$/i.test(text) ? new Date().toISOString().slice(0, 10) : text).match(PERIOD) ?? [];
  const [y, m, d] = [Number(year), Number(month ?? 1) - 1, Number(day ?? 1)];
  if (new Date(Date.UTC(y, m, d)).getUTCMonth() !== m) throw new QueryError("bad_date", `“${text}” is not a date; write it like 2026-01-31.`);
  return [Date.UTC(y, m, d) / 1000, (day ? Date.UTC(y, m, d + 1) : month ? Date.UTC(y, m + 1) : Date.UTC(y + 1)) / 1000];
}

/** @type {(store: Store, name: string) => Promise<Entry[]>} */
async function column(store, name) {
  if (!Object.hasOwn(store.manifest.fields, name)) return [];
  return store.once(`column ${name}`, async () => {
    /** @type {[[Value, ...number[]][], any]} */
    const [rows] = await store.read(store.manifest.fields[name].piece);
    return rows.map(([value, ...steps]) => {
      let page = 0;
      const number = store.manifest.fields[name].isDate ? secondsIn(String(value)) : numberIn(value);
      return { value, key: keyOf(value), number, pages: steps.map((step) => (page += step)) };
    });
  });
}

/** Gives the pages that have this value, or one in this range.
 * @type {(store: Store, filter: Filter) => Promise<Set<number>>} */
export async function having(store, { name, value }) {
  const [low, high = low] = value.split("..").map((end) => end.replace(/^[ $€£¥₹]+|[ $€£¥₹]+$/g, ""));
  if (Object.hasOwn(store.manifest.fields, name) && store.manifest.fields[name].isDate && (value.includes("..") || PERIOD.test(low))) {
    const [first, end] = [low ? periodOf(low)[0] : -Infinity, high ? periodOf(high)[1] : Infinity];
    return union((await column(store, name)).filter(({ number }) => first <= number && number < end).map(({ pages }) => pages));
  }
  const [least, most] = [low ? numberIn(low) : -Infinity, high ? numberIn(high) : Infinity];
  const wanted = name === "lang" ? languageCode(store.manifest, value) : keyOf(name === "filetype" ? value.replace(/^\./, "") : value);
  // The text `1.10` lies in a range, and yet is not `1.1`.
  const isWithin = (/** @type {Entry} */ entry) => (value.includes("..") || typeof entry.value === "number") && least <= entry.number && entry.number <= most;
  const all = await column(store, name);
  const isText = value.includes("..") && all.some(({ key }) => key === wanted); // as in `age:3..5`
  const entries = all.filter((entry) => entry.key === wanted || (!isText && isWithin(entry)));
  const lower = name.startsWith("categor") && !entries.length ? all.filter(({ key }) => key.endsWith(LEVEL + wanted)) : [];
  return union([...entries, ...lower].map(({ pages }) => pages));
}

/** Gives the pages that were changed on or after the start of a day, month or year, or before it.
 * @type {(store: Store, filter: Filter) => Promise<Set<number>>} */
export async function changedIn(store, { name, value }) {
  const [start] = periodOf(value.trim());
  const entries = (await column(store, "date")).filter(({ number }) => number >= start === (name === "after"));
  return union(entries.map(({ pages }) => pages));
}

/** @type {(choice: string) => Filter} */
export function filterOf(choice) {
  const [, name, value] = String(choice).match(/^([^:]+):(.+)$/s) ?? [];
  if (!name) throw new QueryError("bad_option", `“${choice}” is no filter; write it like brand:Acme or price:10..20.`);
  return { name: name.toLowerCase(), value };
}

/** Spellings of one value count under the commonest. `count` tells how many results some pages make.
 * @type {(store: Store, name: string, among: Set<number>, count: (pages: number[]) => number) => Promise<Answer["facets"][""]>} */
export async function facet(store, name, among, count) {
  const byCount = (/** @type {{value: Value, count: number}} */ one, /** @type {{value: Value, count: number}} */ other) =>
    other.count - one.count || (String(one.value) < String(other.value) ? -1 : 1);
  const entries = (await column(store, name)).filter(({ value }) => name !== "cat" || store.manifest.categories.includes(String(value)));
  const held = entries.map((entry) => ({ ...entry, pages: entry.pages.filter((page) => among.has(page)) }));
  const merged = new Map();
  for (const { key, value, pages } of held.map((entry) => ({ ...entry, count: entry.pages.length })).filter((entry) => entry.count).sort(byCount)) {
    const known = merged.get(key) ?? { value, pages: [] };
    merged.set(key, { value: known.value, pages: known.pages.concat(pages) });
  }
  return [...merged.values()].map(({ value, pages }) => ({ value, count: count(pages) })).sort(byCount);
}

/** Gives the values of a facet, and of a tree of categories only the levels that are chosen, or alone.
 * @type {(values: Answer["facets"][""], chosen: string[]) => Answer["facets"][""]} */
export function unfolded(values, chosen) {
  const above = (/** @type {Value} */ value) => keyOf(pathsTo(value).at(-2) ?? "");
  const below = (/** @type {string} */ key) => values.filter(({ value }) => above(value) === key);
  const opened = new Set(["", ...chosen.flatMap(pathsTo).map(keyOf)]);
  for (let level = below(""); level.length === 1; level = below(keyOf(level[0].value))) opened.add(keyOf(level[0].value));
  return values.filter(({ value }) => opened.has(above(value))).slice(0, MOST_VALUES);
}

/** Gives the place of each page by each key of an order. Those that have no value come last.
 * @type {(store: Store, sort: string) => Promise<((page: number) => number)[]>} */
export function placesBy(store, sort) {
  const { fields } = store.manifest;
  const keys = sort.toLowerCase().replaceAll(" ", "").replace(/,rate(,.*)?$/, "").split(",");
  const natural = (/** @type {string} */ key) => key.replace(/(?<!\d)(?<!\d\.)0*(\d+)/g, (_, digits) => String(digits.length).padStart(2, "0") + digits);
  return gather(keys, async (key) => {
    const [name, direction = name === "date" ? "desc" : "asc"] = key.split(":");
    if (!Object.hasOwn(fields, name) || !/^(asc|desc)$/.test(direction) || keys.length > MOST_KEYS) {
      throw new QueryError("bad_option", `The results cannot be sorted by “${sort}”; give up to ${MOST_KEYS} of rate, ${Object.keys(fields).join(", ")}.`);
    }
    const entries = (await column(store, name)).filter(({ number }) => !(fields[name].isNumber || fields[name].isDate) || !Number.isNaN(number));
    const byText = (/** @type {Entry} */ one, /** @type {Entry} */ other) => Number(natural(one.key) > natural(other.key)) - Number(natural(one.key) < natural(other.key));
    entries.sort((one, other) => Number(Number.isNaN(one.number)) - Number(Number.isNaN(other.number)) || one.number - other.number || byText(one, other));
    if (direction === "desc") entries.reverse();
    // A category stands by its whole path, and not by the levels above it.
    /** @type {Map<number, {key: string, place: number}>} */
    const held = new Map();
    let place = 0;
    entries.forEach(({ key: own, pages }, at) => {
      if (own !== entries[at - 1]?.key) place++;
      for (const page of pages) if (!held.has(page) || own.startsWith(held.get(page).key + LEVEL)) held.set(page, { key: own, place });
    });
    return (/** @type {number} */ page) => held.get(page)?.place ?? place + 1;
  });
}
