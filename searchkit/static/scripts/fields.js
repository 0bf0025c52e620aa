/* Filters, counts and sorts pages by their fields, and folds their translations. */

import { common, union } from "./lexicon.js";
import { QueryError } from "./query.js";
import { fold, gather } from "./words.js";

/** @import { Store } from "./store.js" */
/** @typedef {{value: Value, key: string, number: number, pages: number[]}} Entry */

const MOST_VALUES = 1_000;
const LEAST_COVERAGE = 0.8; // of the best translation's, for another to be shown in its place

export const keyOf = (/** @type {Value} */ value) => fold(String(value)).trim().replace(/\s+/g, " ");
const numberIn = (/** @type {Value} */ value) => (typeof value === "number" || /^-?(\d+(\.\d+)?|\.\d+)$/.test(value) ? Number(value) : NaN);
const codeOf = (/** @type {string} */ tag) => tag.toLowerCase().split(/[-_]/)[0];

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
  const wanted = name === "lang" ? codeOf(value) : keyOf(value);
  // The text `1.10` lies in a range, and yet is not `1.1`.
  const isWithin = (/** @type {Entry} */ entry) => (value.includes("..") || typeof entry.value === "number") && least <= entry.number && entry.number <= most;
  const entries = (await column(store, name)).filter((entry) => entry.key === wanted || isWithin(entry));
  return union(entries.map(({ pages }) => pages));
}

/** Gives, for each field that has values chosen, the pages with any of them.
 * @type {(store: Store, chosen: string[]) => Promise<Map<string, Set<number>>>} */
export async function choices(store, chosen) {
  const filters = chosen.map((choice) => {
    const [, name, value] = String(choice).match(/^([^:]+):(.+)$/s) ?? [];
    if (!name) throw new QueryError("bad_option", `“${choice}” is no filter; write it like brand:Acme or price:10..20.`);
    return { name: name.toLowerCase(), value, sign: "" };
  });
  const found = await gather(filters, (filter) => having(store, filter));
  return new Map(filters.map(({ name }) => [name, union(found.filter((_, at) => filters[at].name === name))]));
}

/** Spellings of one value count under the commonest.
 * @type {(store: Store, name: string, among: Set<number>) => Promise<Answer["facets"][""]>} */
export async function facet(store, name, among) {
  const byCount = (/** @type {{value: Value, count: number}[]} */ values) =>
    values.sort((one, other) => other.count - one.count || (String(one.value) < String(other.value) ? -1 : 1));
  const counted = (await column(store, name)).map(({ value, pages }) => ({ value, count: pages.filter((page) => among.has(page)).length }));
  const merged = new Map();
  for (const { value, count } of byCount(counted.filter((own) => own.count))) {
    const known = merged.get(keyOf(value)) ?? { value, count: 0 };
    merged.set(keyOf(value), { ...known, count: known.count + count });
  }
  return byCount([...merged.values()]).slice(0, MOST_VALUES);
}

/** Those that have no value come last.
 * @type {(store: Store, sort: string, matches: Set<number>) => Promise<number[]>} */
export async function sorted(store, sort, matches) {
  const [name, direction = name === "date" ? "desc" : "asc"] = sort.toLowerCase().split(":");
  const { fields } = store.manifest;
  if (!Object.hasOwn(fields, name) || !/^(asc|desc)$/.test(direction)) {
    throw new QueryError("bad_option", `The results cannot be sorted by “${sort}”; give one of rate, ${Object.keys(fields).join(", ")}.`);
  }
  const entries = (await column(store, name)).filter(({ number }) => !fields[name].isNumber || !Number.isNaN(number));
  entries.sort((one, other) => Number(Number.isNaN(one.number)) - Number(Number.isNaN(other.number)) || one.number - other.number || (one.key < other.key ? -1 : 1));
  const valued = (direction === "desc" ? entries.reverse() : entries).map(({ pages }) => pages);
  return [...common([union([...valued, [...matches].sort((one, other) => one - other)]), matches])];
}

export class Translations {
  /** @param {[page: number, language: string][][]} families The original is first in each.
   * @param {string} preferred The reader's languages, the dearest first. */
  constructor(families, preferred) {
    this.families = new Map(families.flatMap((family) => family.map(([page]) => [page, family])));
    this.preferred = preferred.toLowerCase().split(/[\s,]+/).filter(Boolean);
  }

  /** Keeps the first of each page's translations, unless one is `shown` already.
   * @type {(pages: number[], shown: number[]) => number[]} */
  firsts(pages, shown) {
    const seen = new Set(shown.map((page) => this.families.get(page) ?? page));
    return pages.filter((page) => seen.size < seen.add(this.families.get(page) ?? page).size);
  }

  /** Gives the translation to show. `coverage` is nothing for a page that is no match.
   * @type {(page: number, coverage: (page: number) => number, isPinned: boolean) => number} */
  forReader(page, coverage, isPinned) {
    const family = this.families.get(page) ?? [];
    const least = LEAST_COVERAGE * Math.max(...family.map(([other]) => coverage(other) ?? 0));
    const fit = isPinned ? family : family.filter(([other]) => coverage(other) >= least);
    const own = this.preferred.flatMap((tag) => [
      ...fit.filter(([, language]) => language === tag),
      ...fit.filter(([, language]) => codeOf(language) === codeOf(tag)),
    ]);
    return (own[0] ?? (isPinned ? null : fit[0]))?.[0] ?? page;
  }

  /** Gives the reader's language, if any of these pages has a translation in it.
   * @param {number[]} pages */
  offered(pages) {
    const codes = pages.flatMap((page) => this.families.get(page) ?? []).map(([, language]) => codeOf(language));
    return this.preferred.map(codeOf).find((code) => codes.includes(code)) ?? null;
  }
}
