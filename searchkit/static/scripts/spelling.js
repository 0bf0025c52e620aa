/* Finds the words of a query that the site lacks, and what was likely meant by them. */

import { synonymWords } from "./curation.js";
import { BY_END, BY_START, CODE } from "./lexicon.js";
import { compounds, fold, gather, isCode, isPlain, joined } from "./words.js";

/** @import { Lexicon } from "./lexicon.js" */

const { MOST_CORRECTED, SHORTEST, LONGEST, SHORTEST_UNFINISHED, VOWELS } = constantsOf("search.query.spelling");
const { EDIT, LIKELY_EDIT, LEFT_OUT, OTHER_VOWEL, OTHER_LETTER, UNFINISHED, MISSING_LETTER, DEAREST } = constantsOf("search.query.spelling");
const { SHORTEST_CODE: SHORTEST_SHARED, LEAST_SHARED, MOST_CODES: MOST_NEAR_CODES } = constantsOf("search.query.spelling");
const VOWEL = new RegExp(`[${VOWELS}]`);

/** Gives the slips, the last first.
 * @type {(lexicon: Lexicon, wanted: Words[]) => Promise<Slip[]>} */
export async function slipsIn(lexicon, wanted) {
  const uncovered = wanted.filter((words) => !words.prefix && !words.standsFor && !wanted.some(({ standsFor }) => standsFor?.includes(words)));
  let tries = MOST_CORRECTED;
  const slips = await gather(uncovered, async (words) => {
    const ofCode = !words.phrase && (await codeSlip(lexicon, words));
    return ofCode ? [ofCode] : gather(compounds(words.text).filter((group) => !group[0].unspaced), async (group) => {
      const [start, end] = [group[0].start, group.at(-1).end];
      const word = fold(words.text.slice(start, end));
      const isSpelled = word.length >= SHORTEST && word.length <= LONGEST && 4 * word.replace(/\D/g, "").length < word.length;
      const isCommon = lexicon.stopWords.has(word) || lexicon.site.filler.includes(word);
      if (!isSpelled || isCommon || /^:./.test(words.text.slice(end)) || (await lexicon.store.row(word)) || tries-- <= 0) return null;
      const findsPages = (await lexicon.holding({ text: word, start, sign: "" })).size > 0 && !lexicon.doubtful.has(word);
      const better = await betterThan(lexicon, word, findsPages);
      const written = better && ((await lexicon.store.row(better))?.[3] || better);
      return written && { words, start, end, findsPages, better: casedLike(words.text.slice(start, end), written) };
    });
  });
  return slips.flat().filter(Boolean).reverse();
}

/** @type {(text: string, slips: Slip[]) => string} */
export const respelt = (text, slips) =>
  slips.reduce((corrected, { words, start, end, better }) => {
    const at = text.indexOf(words.text, words.start);
    return at < 0 ? corrected : corrected.slice(0, at + start) + better + corrected.slice(at + end);
  }, text);

/** @type {(typed: string, word: string) => string} */
function casedLike(typed, word) {
  if (!/\p{Ll}/u.test(typed)) return word.toUpperCase();
  return /^\p{Lu}\P{Lu}*$/u.test(typed) ? word[0].toUpperCase() + word.slice(1) : word;
}

/** Matches a code by its longest shared start, as shops add a colour or a region to it.
 * @type {(lexicon: Lexicon, words: Words) => Promise<Slip>} */
async function codeSlip(lexicon, words) {
  const code = joined(words.text);
  if (!isCode(code) || code.length > LONGEST) return null;
  const shortest = Math.max(SHORTEST_SHARED, Math.round(LEAST_SHARED * code.length), code.search(/\d/) + 1);
  const known = (await lexicon.wordsStarting(CODE + code.slice(0, shortest))).map(([key]) => key.slice(1));
  if (known.includes(code) || (!isPlain(words.text) && (await lexicon.holdingRun((await lexicon.runsOf(words, false))[0])).size)) return null;
  for (let length = code.length; length >= shortest; length--) {
    const codes = known.filter((other) => other.startsWith(code.slice(0, length))).slice(0, MOST_NEAR_CODES).sort((one, other) => one.length - other.length);
    if (!codes.length) continue;
    return { words, start: 0, end: words.text.length, better: casedLike(words.text, codes[0]), codes: codes[0].length === length ? [codes[0]] : codes };
  }
  return null;
}

/** @type {(lexicon: Lexicon, word: string, findsPages: boolean) => Promise<string>} */
async function betterThan(lexicon, word, findsPages) {
  const near = await synonymWords(lexicon, (other) => other !== word && distance(word, other, false) <= (word.length > 4 ? 2 : 1));
  const counts = new Map([...near, ...(await candidates(lexicon, word, findsPages))]);
  const dearest = Math.max(DEAREST[word.length] ?? 3 * EDIT, VOWEL.test(word) ? 0 : EDIT);
  // One that finds pages is most likely another form of a word, unless the slip is plain.
  const fits = (/** @type {[string, number]} */ [other, cost]) => (findsPages ? cost <= LIKELY_EDIT && other.endsWith(word.slice(-2)) : cost <= dearest);
  const costs = new Map([...counts.keys()].map((other) => /** @type {[string, number]} */ ([other, distance(word, other, true)])).filter(fits));
  const mayBeUnfinished = !findsPages && word.length >= SHORTEST_UNFINISHED && !lexicon.store.isCrowded(word);
  const longer = mayBeUnfinished ? await synonymWords(lexicon, (other) => other !== word && other.startsWith(word)) : [];
  for (const [other, count] of mayBeUnfinished ? [...longer, ...(await lexicon.wordsStarting(word)).slice(0, MOST_CORRECTED)] : []) {
    counts.set(other, count);
    costs.set(other, Math.min(UNFINISHED + MISSING_LETTER * (other.length - word.length), costs.get(other) ?? Infinity));
  }
  const worth = (/** @type {string} */ other) => costs.get(other) - Math.log(counts.get(other));
  return [...costs.keys()].sort().sort((one, other) => worth(one) - worth(other))[0];
}

/** Gives the words within two edits that keep the first letter, or one that changes it, with counts.
 * @type {(lexicon: Lexicon, word: string, isLikelyRight: boolean) => Promise<Map<string, number>>} */
async function candidates({ store }, word, isLikelyRight) {
  const most = word.length <= 4 || isLikelyRight ? 1 : 2;
  const lengths = Array.from({ length: 2 * most + 1 }, (_, at) => String(word.length - most + at).padStart(2, "0"));
  const keys = [...lengths.map((length) => BY_START + word[0] + length), ...(isLikelyRight ? [] : [BY_END + word.slice(-3)])];
  const pairs = (await gather(keys, (key) => store.row(key))).flatMap((row) => row?.[1] ?? []);
  const found = new Map();
  for (let at = 0; at < pairs.length; at += 2) {
    if (distance(word, pairs[at], false) <= (pairs[at][0] === word[0] ? most : 1)) found.set(pairs[at], pairs[at + 1]);
  }
  await gather(found.size || isLikelyRight ? [] : word.slice(5), async (_, at) => {
    const left = await store.row(word.slice(0, at + 3));
    const right = left && (await store.row(word.slice(at + 3)));
    if (right) found.set(`${left[0]} ${right[0]}`, Math.min(left[1], right[1]));
  });
  return found;
}

/** Counts edits; or with `isWeighed` gives their cost, in which the commonest typos are cheap.
 * @type {(word: string, other: string, isWeighed: boolean) => number} */
function distance(word, other, isWeighed) {
  const cost = (/** @type {number} */ weighed) => (isWeighed ? weighed : 1);
  const rows = [Array.from({ length: other.length + 1 }, (_, at) => cost(EDIT) * at)];
  for (let at = 1; at <= word.length; at++) {
    const [typed, above, row] = [word[at - 1], rows[at - 1], [cost(EDIT) * at]];
    for (let to = 1; to <= other.length; to++) {
      const meant = other[to - 1];
      const extra = above[to] + cost(word[at - 2] === typed ? LIKELY_EDIT : EDIT);
      const missing = row[to - 1] + cost(other[to - 2] === meant ? LIKELY_EDIT : LEFT_OUT);
      const changed = above[to - 1] + (typed === meant ? 0 : cost(VOWEL.test(typed) && VOWEL.test(meant) ? OTHER_VOWEL : OTHER_LETTER));
      const isSwap = word[at - 2] === meant && other[to - 2] === typed;
      row.push(Math.min(extra, missing, changed, isSwap ? rows[at - 2][to - 2] + cost(LIKELY_EDIT) : Infinity));
    }
    rows.push(row);
  }
  return rows.at(-1).at(-1) + (isWeighed && word[0] !== other[0] ? LIKELY_EDIT : 0);
}
