/* Parses a query, adds what stands in for its words, and finds the pages that match. */

import { synonymsOf } from "./curation.js";
import { CODE, ENDING, common, union } from "./lexicon.js";
import { compounds, gather, groupsOf, hasLetters, isCode, isPlain, joined } from "./words.js";

/** @import { Lexicon } from "./lexicon.js" */

const LONGEST_QUERY = 1_000;
const MOST_WORDS = 64;
const LONGEST_RUN = 6;
const WEIGHTS = { synonym: 0.7, completion: 0.5, joined: 0.5, split: 0.1, compound: 0.5, variant: 0.8 };

export class QueryError extends Error {
  name = "QueryError";

  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @type {(text: string, mode: string, manifest: Manifest) => Query} */
export function parse(text, mode, { fields, shortestPrefix }) {
  if (text.length > LONGEST_QUERY) throw new QueryError("limit", `The query is too long; keep it within ${LONGEST_QUERY} characters.`);
  const names = Object.keys(fields).filter((name) => name !== "date").join("|");
  const token = new RegExp(`([+-](?=[\\p{L}\\p{N}_"]))?(?:(${names}):(?=[^\\s:]))?(?:"([^"]*)"|([^\\s"]+))`, "giu");
  const plain = text.replace(/[“”„‟«»＂]/g, '"').replace(/\p{Cc}|\p{Cs}/gu, " ");
  /** @type {Query} */
  const query = { words: [], filters: [] };
  if (mode === "phrase" && hasLetters(plain)) query.words.push({ text: plain.trim(), start: 0, sign: "+", phrase: true });
  for (const { 1: sign = "", 2: name, 3: phrase, 4: word, index: start } of mode === "phrase" ? [] : plain.matchAll(token)) {
    const own = word ?? phrase.trim();
    const fixed = word?.match(/^([^*].*[\p{L}\p{N}][._-]*|[\p{L}\p{N}])\*+$/u)?.[1];
    if (name) query.filters.push({ name: name.toLowerCase(), value: own, sign });
    else if (fixed?.length < shortestPrefix) {
      throw new QueryError("short_prefix", `The prefix in ${own} is too short; give at least ${shortestPrefix} letters before the *.`);
    } else if (hasLetters(own)) {
      query.words.push({ text: fixed ?? own, start, sign: sign || (mode === "all" ? "+" : ""), phrase: !word, prefix: Boolean(fixed) });
    }
  }
  if (compounds(plain).flat().length > MOST_WORDS) throw new QueryError("limit", `The query is too long; keep it within ${MOST_WORDS} words.`);
  const parts = [...query.words, ...query.filters];
  if (parts.length && parts.every(({ sign }) => sign === "-")) throw new QueryError("only_forbidden", "The query only forbids; add a word to look for.");
  return query;
}

/** @type {(text: string, run: Words[], weight: number, anyOf?: string[]) => Words} */
export const standIn = (text, run, weight, anyOf) => ({ text, start: run[0].start, sign: run[0].sign, phrase: true, standsFor: run, weight, anyOf });

/** @type {(words: Words[]) => Words[]} */
export const wantedOf = (words) => words.filter(({ sign }) => sign !== "-");

/** Gives the words with their stand-ins: completions, synonyms, and the site's other spellings.
 * @type {(lexicon: Lexicon, words: Words[], unfinished: string) => Promise<Words[]>} */
export async function withStandIns(lexicon, words, unfinished) {
  const last = wantedOf(words).at(-1);
  const isOpen = last && !last.phrase && !last.prefix && unfinished.endsWith(last.text);
  // What is sure to be needed is asked for first, to be on its way meanwhile.
  const early = gather(words.filter((own) => !lexicon.isStop(own)), (own) => lexicon.holding(own, !own.sign));
  early.catch(() => {});
  const [longer] = await Promise.all([isOpen ? openEnd(lexicon, last) : [], lexicon.ready()]);
  const runs = words.flatMap((first, at) => {
    const following = words.slice(at, at + LONGEST_RUN);
    const end = following.findIndex((own) => own.phrase || own.prefix || own.sign === "-" || own.sign !== first.sign);
    return following.slice(0, end < 0 ? undefined : end).map((_, length) => following.slice(0, length + 1));
  });
  const synonyms = runs.flatMap((run) => synonymsOf(lexicon, run).map((text) => standIn(text, run, WEIGHTS.synonym)));
  const spellings = await gather(runs, (run) => otherSpellings(lexicon, run));
  return [...words, ...longer, ...synonyms, ...spellings.flat()];
}

/** A word of the site's stays first, and its completions stand in. Any other becomes a prefix.
 * @type {(lexicon: Lexicon, last: Words) => Promise<Words[]>} */
async function openEnd(lexicon, last) {
  const [part, code] = [groupsOf(last.text).flat().at(-1), joined(last.text)];
  if (isCode(code) && !isPlain(last.text) && !(await lexicon.isHeld({ ...last, prefix: true }))) {
    const codes = (await lexicon.wordsStarting(CODE + code)).slice(0, 20).map(([key]) => key.slice(1));
    return codes.length && !codes.includes(code) ? [standIn(last.text, [last], 1, codes)] : [];
  }
  if (part.unspaced || !isPlain(last.text.at(-1))) return [];
  const mayBeFinished = part.text.length > 2 && !lexicon.isStop(last);
  const [completions, isFinished] = await Promise.all([lexicon.expansions(part.text), mayBeFinished && lexicon.isHeld(last)]);
  last.prefix = completions.length > 0 && !isFinished;
  if (!completions.length || last.prefix) return [];
  return [{ ...standIn(last.text, [last], WEIGHTS.completion, [...completions.filter(isPlain), part.text]), phrase: false, prefix: true }];
}

/** @type {(lexicon: Lexicon, run: Words[]) => Promise<Words[]>} */
async function otherSpellings(lexicon, run) {
  const texts = run.map(({ text }) => text);
  const key = joined(texts.join(""));
  const isNumber = /\d/.test(key) && texts.slice(1, -1).every((text) => /\d/.test(text));
  const isSpelledOut = run.length > 2 && texts.every((text) => /^.\.*$/u.test(text));
  if (!isSpelledOut && ((run.length > 2 && !isNumber) || run.some((words) => lexicon.isStop(words)))) return [];
  if (key.length < 3 || key.length > 24 || compounds(key)[0][0].unspaced) return [];
  const isApart = run.length > 1 || (!isPlain(texts[0]) && (compounds(texts[0]).length > 1 || isNumber));
  const variants = run.length > 1 ? [] : variantsOf(key, lexicon.site);
  const [isHeld, ...areHeld] = await gather([key, ...variants], (word) => lexicon.hasTerm(word));
  const found = isHeld && isApart ? [standIn(key, run, isNumber && run.length > 1 ? 1 : WEIGHTS.joined)] : [];
  if (run.length > 1) return found;
  const own = String(await lexicon.stemOf(key));
  for (const word of variants.filter((_, at) => areHeld[at])) {
    if (String(await lexicon.stemOf(word)) !== own) found.push(standIn(word, run, WEIGHTS.variant));
  }
  return [...found, ...(isHeld || isApart ? [] : await halvesOf(lexicon, key, run)), ...(await compoundsOf(lexicon, key, run))];
}

/** @type {(word: string, site: Site) => string[]} */
function variantsOf(word, { spellings }) {
  if (/^0\d{3}/.test(word)) return [word.replace(/^0+(?=.)/, "")];
  const ways = /^(pri[sz]e|tired)/.test(word) ? [] : spellings.flatMap(([one, other]) => [[one, other], [other, one]]);
  return ways.filter(([old]) => word.includes(old)).map(([old, other]) => word.replace(old, other));
}

/** @type {(lexicon: Lexicon, key: string, run: Words[]) => Promise<Words[]>} */
async function halvesOf(lexicon, key, run) {
  const shortest = /\d/.test(key) ? 1 : 3;
  const ways = [...key].map((_, at) => [key.slice(0, at), key.slice(at)]);
  const fit = ways.filter((way) => way.every((half) => half.length >= shortest && !lexicon.stopWords.has(half)));
  const found = await gather(fit, async (way) => {
    const words = standIn(way.join(" "), run, WEIGHTS.split);
    return (await lexicon.store.row(way[0])) && (await lexicon.isHeld(words)) ? [words] : [];
  });
  return found.flat();
}

/** Finds `Gartenschlauch` by `Schlauch`.
 * @type {(lexicon: Lexicon, word: string, run: Words[]) => Promise<Words[]>} */
async function compoundsOf(lexicon, word, run) {
  const stems = (await lexicon.stemOf(word)).filter((stem, at) => lexicon.site.languages[at].hasCompounds && stem.length > 3);
  const found = await gather(new Set(/\d/.test(word) ? [] : stems), async (stem) => {
    const root = word.slice(0, Math.max(stem.length, word.length - 2));
    const rows = await lexicon.wordsStarting(ENDING + [...stem].reverse().join(""));
    return rows.map(([key]) => key.split(ENDING)[2]).filter((compound) => compound.lastIndexOf(root) > 2).slice(0, 12);
  });
  return found.flat().length ? [standIn(word, run, WEIGHTS.compound, found.flat())] : [];
}

/** Gives, for each of some words, the pages that hold it or what stands in for it.
 * @type {(lexicon: Lexicon, some: Words[], all: Words[], isLoose?: boolean) => Promise<Set<number>[]>} */
export const holdingEach = (lexicon, some, all, isLoose) =>
  gather(some, async (words) => union(await gather(all.filter((own) => own === words || own.standsFor?.includes(words)), (own) => lexicon.holding(own, isLoose))));

/** Gives the typed words that are not required, without stop words unless those are all there is.
 * @type {(lexicon: Lexicon, words: Words[]) => Words[]} */
export function optionalOf(lexicon, words) {
  const optional = words.filter(({ sign, standsFor }) => !sign && !standsFor);
  return optional.every((own) => lexicon.isStop(own)) ? optional : optional.filter((own) => !lexicon.isStop(own));
}

/** With no word to look for, all of `everything` matches.
 * @type {(lexicon: Lexicon, words: Words[], everything: () => Set<number>) => Promise<Set<number>>} */
export async function matching(lexicon, words, everything) {
  const required = words.filter(({ sign, standsFor }) => sign === "+" && !standsFor);
  const [needed, optional, forbidden] = await Promise.all([
    holdingEach(lexicon, required, words),
    holdingEach(lexicon, required.length ? [] : optionalOf(lexicon, words), words, true),
    holdingEach(lexicon, words.filter(({ sign }) => sign === "-"), words),
  ]);
  const found = needed.length ? common(needed) : optional.length ? union(optional) : everything();
  return new Set([...found].filter((page) => !forbidden.some((pages) => pages.has(page))));
}
