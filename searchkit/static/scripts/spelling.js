/* Finds the words of a query that the site lacks or hardly has, and what was likely meant. */

import { synonymWords } from "./curation.js";
import { BY_END, BY_START, CODE, common, union } from "./lexicon.js";
import { compounds, fold, gather, isCode, isPlain, joined } from "./words.js";

/** @import { Lexicon } from "./lexicon.js" */

const { MOST_CORRECTED, SHORTEST, LONGEST, SHORTEST_UNFINISHED, VOWELS } = constantsOf("search.query.spelling");
const { EDIT, LIKELY_EDIT, LEFT_OUT, OTHER_VOWEL, OTHER_LETTER, UNFINISHED, MISSING_LETTER, DEAREST } = constantsOf("search.query.spelling");
const { SHORTEST_CODE: SHORTEST_SHARED, LEAST_SHARED, MOST_CODES: MOST_NEAR_CODES } = constantsOf("search.query.spelling");
const { MOST_COMPARED, IN_TITLE: TITLE_COUNTS, BY_CHANCE, SHORTEST_WITH_OTHERS, TITLES } = constantsOf("search.query.spelling");
const { MOST_SHARING, SHORTEST_SHARED: SHORTEST_RARE, SURELY_LONG } = constantsOf("search.query.spelling");
const VOWEL = new RegExp(`[${VOWELS}]`);

/** The pages that have a query's other words, which tell what is meant by one. */
class Company {
  /** @param {Lexicon} lexicon @param {Words[]} others */
  constructor(lexicon, others) {
    this.lexicon = lexicon;
    this.others = others.filter((words) => !words.standsFor && !lexicon.isStop(words)).slice(0, MOST_CORRECTED);
  }

  /** @param {string} text @param {string[]} fields */
  async holding(text, fields) {
    return union(await gather(fields, (field) => this.lexicon.holding({ text, field, start: 0, sign: "-" })));
  }

  /** A word that would leave no page is passed.
   * @param {string[]} fields */
  async pages(fields) {
    const each = await gather(this.others, ({ text }) => this.holding(text, fields));
    return each.reduce((found, own) => (!found.size ? own : common([found, own]).size ? common([found, own]) : found), new Set());
  }

  /** @param {string} word @param {string[]} fields */
  async withWord(word, fields = TITLES) {
    const pages = await this.pages(fields);
    return pages.size && common([pages, await this.holding(word, fields)]).size;
  }

  /** @param {string} word @param {number} count */
  async likelihood(word, count) {
    const { size } = await this.pages([""]);
    if (!size) return Math.log(count);
    const together = (await this.withWord(word, [""])) + TITLE_COUNTS * (await this.withWord(word));
    return Math.log(together + (BY_CHANCE * count * size) / this.lexicon.store.manifest.pages);
  }
}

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
      if (!isSpelled || isCommon || /^:./.test(words.text.slice(end))) return null;
      const [row, mayBeShared] = [await lexicon.store.row(word), /^\p{L}+$/u.test(words.text) && word.length >= SHORTEST_WITH_OTHERS];
      if ((row && !(mayBeShared && row[1] <= MOST_SHARING)) || tries-- <= 0) return null;
      const { size } = await lexicon.holding({ text: word, start, sign: "" });
      const [findsPages, company] = [size > 0 && !lexicon.doubtful.has(word), new Company(lexicon, wanted.filter((other) => other !== words))];
      const shared = mayBeShared && findsPages && size <= MOST_SHARING && (await commonerThan(company, word, size));
      const better = shared || (!row && (await betterThan(company, word, findsPages)));
      const written = better && ((await lexicon.store.row(better))?.[3] || better);
      return written && { words, start, end, findsPages: findsPages && !shared, beside: shared ? [shared] : undefined, better: casedLike(words.text.slice(start, end), written) };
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
    return { words, start: 0, end: words.text.length, better: casedLike(words.text, codes[0]), beside: codes[0].length === length ? [codes[0]] : codes };
  }
  return null;
}

/** Gives the word that is meant by one on so few pages, if they have made a slip too.
 * @type {(company: Company, word: string, pages: number) => Promise<string>} */
async function commonerThan(company, word, pages) {
  const { lexicon } = company;
  const isShop = Boolean(lexicon.site.products);
  if (word.length < SHORTEST_RARE && !isShop) return "";
  const least = pages * (word.length >= SURELY_LONG || isShop ? 2 : 5);
  const near = [...(await candidates(company, word, true))].filter(([other, count]) => count >= least && !lexicon.stopWords.has(other));
  for (const [other] of near.sort((one, next) => next[1] - one[1])) {
    if (String(await lexicon.stemOf(other)) === String(await lexicon.stemOf(word))) continue;
    const cost = distance(word, other, true);
    const isCommonSlip = cost <= LIKELY_EDIT || (word.length >= SURELY_LONG && cost <= LEFT_OUT && (isShop || other.length === word.length));
    if (isCommonSlip && word.length >= SHORTEST_RARE) return other;
    if (isShop && (await company.withWord(other)) >= 2 * Math.max(await company.withWord(word), 1)) return other;
  }
  return "";
}

/** @type {(company: Company, word: string, findsPages: boolean) => Promise<string>} */
async function betterThan(company, word, findsPages) {
  const { lexicon } = company;
  const near = await synonymWords(lexicon, (other) => other !== word && distance(word, other, false) <= (word.length > 4 ? 2 : 1));
  const counts = new Map([...near, ...(await candidates(company, word, findsPages))]);
  const dearest = Math.max(DEAREST[word.length] ?? 3 * EDIT, VOWEL.test(word) ? 0 : EDIT);
  // One that finds pages is most likely another form of a word, unless the slip is plain.
  const fits = (/** @type {[string, number]} */ [other, cost]) => (findsPages ? cost <= LIKELY_EDIT && other.endsWith(word.slice(-2)) : cost <= dearest);
  const costs = new Map([...counts.keys()].map((other) => /** @type {[string, number]} */ ([other, distance(word, other, true)])).filter(fits));
  await gather(findsPages || word.length < SHORTEST_WITH_OTHERS ? [] : counts.keys(), async (other) => {
    const cost = distance(word, other, true);
    if (cost > dearest && cost <= OTHER_LETTER && (await company.withWord(other))) costs.set(other, cost);
  });
  const mayBeUnfinished = !findsPages && word.length >= SHORTEST_UNFINISHED && !lexicon.store.isCrowded(word);
  const longer = mayBeUnfinished ? await synonymWords(lexicon, (other) => other !== word && other.startsWith(word)) : [];
  for (const [other, count] of mayBeUnfinished ? [...longer, ...(await lexicon.wordsStarting(word)).slice(0, MOST_CORRECTED)] : []) {
    counts.set(other, count);
    costs.set(other, Math.min(UNFINISHED + MISSING_LETTER * (other.length - word.length), costs.get(other) ?? Infinity));
  }
  const worth = (/** @type {string} */ other) => costs.get(other) - Math.log(counts.get(other));
  const best = [...costs.keys()].sort().sort((one, other) => worth(one) - worth(other)).slice(0, MOST_COMPARED);
  const doubts = await gather(best.length > 1 ? best : [], async (other) => costs.get(other) - (await company.likelihood(other, counts.get(other))));
  return best[Math.max(doubts.indexOf(Math.min(...doubts)), 0)];
}

/** Gives the words within two edits that keep the first letter, or one that changes it, with counts.
 * @type {(company: Company, word: string, isLikelyRight: boolean) => Promise<Map<string, number>>} */
async function candidates(company, word, isLikelyRight) {
  const { store } = company.lexicon;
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
    const titled = right && common(await gather([left, right], ([half]) => company.holding(half, TITLES))).size;
    if (titled) found.set(`${left[0]} ${right[0]}`, titled);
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
