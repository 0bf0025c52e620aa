/* Filters, counts and sorts pages by their fields. */

import { union } from "./lexicon.js";
import { QueryError } from "./parser.js";
import { languageCode } from "./translations.js";
import { keyOf } from "./words.js";

/** @import { Store } from "./store.js" */
/** @typedef {{value: Value, key: string, number: number, pages: number[]}} Entry */

const { MOST_VALUES } = constantsOf("search.collecting");

const numberIn = (/** @type {Value} */ value) => (typeof value === "number" || /^-?(\d+(\.\d+)?|\.\d+)$/.test(value) ? Number(value) : NaN);

/** @type {(store: Store, name: string) => Promise<Entry[]>} */
async function column(store, name) {
  if (!Object.hasOwn(store.manifest.fields, name)) return [];
  return store.once(`column ${name}`, async () => {
    /** @type {[[Value, ...number[]][], any]} */
    const [rows] = await store.read(store.manifest.fields[name].piece);
    return rows.map(([value, ...steps]) => {
      let page = 0;
      return { value, key: keyOf(value), number: numberIn(value), pages: steps.map((step) => (page += step)) };
    });
  });
}

/** Gives the pages that have this value, or one in this range.
 * @type {(store: Store, filter: Filter) => Promise<Set<number>>} */
export async function having(store, { name, value }) {
  const [low, high = low] = value.split("..").map((end) => end.trim());
  const [least, most] = [low ? numberIn(low) : -Infinity, high ? numberIn(high) : Infinity];
  const wanted = name === "lang" ? languageCode(store.manifest, value) : keyOf(name === "filetype" ? value.replace(/^\./, "") : value);
  // The text `1.10` lies in a range, and yet is not `1.1`.
  const isWithin = (/** @type {Entry} */ entry) => (value.includes("..") || typeof entry.value === "number") && least <= entry.number && entry.number <= most;
  const all = await column(store, name);
  const isText = value.includes("..") && all.some(({ key }) => key === wanted); // as in `age:3..5`
  const entries = all.filter((entry) => entry.key === wanted || (!isText && isWithin(entry)));
  return union(entries.map(({ pages }) => pages));
}

/** Gives the pages that were changed on or after the start of a day, month or year, or before it.
 * @type {(store: Store, filter: Filter) => Promise<Set<number>>} */
export async function changedIn(store, { name, value }) {
  const [, year, month = 1, day = 1] = value.trim().match(/^(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?$/) ?? [];
  const start = new Date(Date.UTC(Number(year), Number(month) - 1, Number(day)));
  if (start.getUTCMonth() + 1 !== Number(month)) throw new QueryError("bad_date", `“${value}” is not a date; write it like 2026-01-31.`);
  const entries = (await column(store, "date")).filter(({ number }) => 1000 * number >= start.getTime() === (name === "after"));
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
  const held = (await column(store, name)).map((entry) => ({ ...entry, pages: entry.pages.filter((page) => among.has(page)) }));
  const merged = new Map();
  for (const { key, value, pages } of held.map((entry) => ({ ...entry, count: entry.pages.length })).filter((entry) => entry.count).sort(byCount)) {
    const known = merged.get(key) ?? { value, pages: [] };
    merged.set(key, { value: known.value, pages: known.pages.concat(pages) });
  }
  return [...merged.values()].map(({ value, pages }) => ({ value, count: count(pages) })).sort(byCount).slice(0, MOST_VALUES);
}

/** Gives the pages in order, each with its value. Those that have none come last.
 * @type {(store: Store, sort: string, matches: Set<number>) => Promise<Map<number, Value>>} */
export async function sorted(store, sort, matches) {
  const [name, direction = name === "date" ? "desc" : "asc"] = sort.toLowerCase().split(":");
  const { fields } = store.manifest;
  if (!Object.hasOwn(fields, name) || !/^(asc|desc)$/.test(direction)) {
    throw new QueryError("bad_option", `The results cannot be sorted by “${sort}”; give one of rate, ${Object.keys(fields).join(", ")}.`);
  }
  const entries = (await column(store, name)).filter(({ number }) => !fields[name].isNumber || !Number.isNaN(number));
  entries.sort((one, other) => Number(Number.isNaN(one.number)) - Number(Number.isNaN(other.number)) || one.number - other.number || (one.key < other.key ? -1 : 1));
  const others = { key: "", pages: [...matches].sort((one, other) => one - other) };
  const values = new Map();
  for (const { key, pages } of [...(direction === "desc" ? entries.reverse() : entries), others]) {
    for (const page of pages) if (matches.has(page) && !values.has(page)) values.set(page, key);
  }
  return values;
}
