/* Adds what stands in for a query's words: completions, synonyms, and the site's other spellings. */

import { synonymsOf, synonymsStarting } from "./curation.js";
import { CODE, ENDING } from "./lexicon.js";
import { isClause, isWords, leavesOf } from "./parser.js";
import { otherSizes, spellOut } from "./shopping.js";
import { compounds, gather, groupsOf, isPlain, joined } from "./words.js";

/** @import { Lexicon } from "./lexicon.js" */

const { SHORTEST_CODE, MOST_CODES, LONGEST_RUN, LONGEST_JOINED, SHORTEST_HALF, USUAL_JOINED } = constantsOf("search.query.stand_ins");
const { SYNONYM_WEIGHT, COMPLETION_WEIGHT, JOINED_WEIGHT, SPLIT_WEIGHT, COMPOUND_WEIGHT, VARIANT_WEIGHT } = constantsOf("search.query.stand_ins");

/** @type {(text: string, run: Words[], weight: number, anyOf?: string[]) => Words} */
export const standIn = (text, run, weight, anyOf) => ({ text, start: run[0].start, sign: run[0].sign, field: run[0].field, phrase: true, standsFor: run, weight, anyOf });

/** @type {(words: Words[]) => Words[]} */
export const wantedOf = (words) => words.filter(({ sign }) => sign !== "-");

/** Gives the runs of plain words that follow one another in a clause, or in one within it.
 * @type {(clause: Clause) => Words[][]} */
const runsIn = ({ required, optional }) =>
  [required, optional].flatMap((nodes) =>
    nodes.flatMap((first, at) => {
      if (isClause(first)) return runsIn(first);
      const following = nodes.slice(at, at + LONGEST_RUN);
      const end = following.findIndex((node) => !isWords(node) || node.phrase || node.prefix);
      const run = following.slice(0, end < 0 ? undefined : end).filter(isWords);
      return run.map((_, length) => run.slice(0, length + 1));
    }),
  );

/** Gives a query's words in their order, and then their stand-ins.
 * @type {(lexicon: Lexicon, clause: Clause, unfinished: string) => Promise<Words[]>} */
export async function withStandIns(lexicon, clause, unfinished) {
  const words = leavesOf(clause).filter(isWords).sort((one, other) => one.start - other.start);
  const last = wantedOf(words).at(-1);
  const isOpen = last && !last.phrase && !last.prefix && unfinished.endsWith(last.text);
  // What is sure to be needed is asked for first, to be on its way meanwhile.
  const early = gather(words.filter((own) => !lexicon.isStop(own)), (own) => lexicon.holding(own, !own.sign));
  early.catch(() => {});
  const typedRuns = runsIn(clause); // before the last word may become a prefix
  const [longer] = await Promise.all([isOpen ? openEnd(lexicon, last) : [], lexicon.ready()]);
  const synonyms = gather(typedRuns, async (run) => {
    const whole = synonymsOf(lexicon, run);
    if (whole.length || !isOpen || run.at(-1) !== last) return whole.map((text) => standIn(text, run, SYNONYM_WEIGHT));
    return (await synonymsStarting(lexicon, run)).map((text) => standIn(text, run, SYNONYM_WEIGHT * COMPLETION_WEIGHT));
  });
  const sizes = await sizesIn(lexicon, runsIn(clause));
  const others = await Promise.all([synonyms, gather(runsIn(clause), (run) => otherSpellings(lexicon, run))]);
  return [...words, ...longer, ...sizes, ...others.flat(2)];
}

/** The longest run counts.
 * @type {(lexicon: Lexicon, runs: Words[][]) => Promise<Words[]>} */
async function sizesIn(lexicon, runs) {
  /** @type {Words[]} */
  const found = [];
  for (const run of runs.sort((one, other) => other.length - one.length)) {
    const others = found.some(({ standsFor }) => standsFor.some((words) => run.includes(words))) ? [] : await otherSizes(lexicon, run);
    if (others.length) run.forEach(spellOut);
    found.push(...others.map(([text, weight]) => standIn(text, run, weight)));
  }
  return found;
}

/** A word of the site's stays first, and its completions stand in. Any other becomes a prefix.
 * @type {(lexicon: Lexicon, last: Words) => Promise<Words[]>} */
async function openEnd(lexicon, last) {
  const [part, code] = [groupsOf(last.text).flat().at(-1), joined(last.text)];
  const completed = (/** @type {string} */ start, /** @type {number} */ weight, /** @type {string[]} */ words) => [
    { ...standIn(start, [last], weight, words), phrase: false, prefix: true },
  ];
  if (part.unspaced) return [];
  const mayBeFinished = part.text.length > 2 && !lexicon.isStop(last);
  const [completions, isFinished] = await Promise.all([isPlain(last.text.at(-1)) ? lexicon.expansions(part.text) : [], mayBeFinished && lexicon.isHeld(last)]);
  // The site may write a product's code with other signs than the visitor, or with none.
  if (!completions.length || !(isPlain(last.text) || (await lexicon.isHeld({ ...last, prefix: true })))) {
    const rows = code.length < SHORTEST_CODE || /[^a-z\d]/.test(code) ? [] : await lexicon.wordsStarting(CODE + code);
    const codes = rows.slice(0, MOST_CODES).map(([key]) => key.slice(1));
    if (codes.length) return completed(code, 1, [...codes, code]);
  }
  last.prefix = completions.length > 0 && !isFinished;
  return completions.length && !last.prefix ? completed(last.text, COMPLETION_WEIGHT, [...completions.filter(isPlain), part.text]) : [];
}

/** Tells if the site mostly writes the words as one.
 * @type {(lexicon: Lexicon, key: string, texts: string[]) => Promise<boolean>} */
async function isUsual(lexicon, key, texts) {
  const [asOne, apart] = await gather([key, texts.join(" ")], (text) => lexicon.holding({ text, start: 0, sign: "", phrase: true }, false));
  return asOne.size > USUAL_JOINED * apart.size;
}

/** @type {(lexicon: Lexicon, run: Words[]) => Promise<Words[]>} */
async function otherSpellings(lexicon, run) {
  const texts = run.map(({ text }) => text);
  const key = joined(texts.join(""));
  const isNumber = /\d/.test(key) && texts.slice(1, -1).every((text) => /\d/.test(text));
  const isSpelledOut = run.length > 2 && texts.every((text) => /^.\.*$/u.test(text));
  if (!isSpelledOut && ((run.length > 2 && !isNumber) || run.some((words) => lexicon.isStop(words)))) return [];
  if (key.length < 3 || key.length > LONGEST_JOINED || compounds(key)[0][0].unspaced) return [];
  const isApart = run.length > 1 || (!isPlain(texts[0]) && (compounds(texts[0]).length > 1 || isNumber));
  const variants = run.length > 1 ? [] : variantsOf(key, lexicon.site);
  const [isHeld, ...areHeld] = await gather([key, ...variants], (word) => lexicon.hasTerm(word));
  const found = isHeld && isApart && !lexicon.doubtful.has(key) ? [standIn(key, run, run.length > 1 && (isNumber || (await isUsual(lexicon, key, texts))) ? 1 : JOINED_WEIGHT)] : [];
  if (run.length > 1) return found;
  const own = String(await lexicon.stemOf(key));
  for (const word of variants.filter((_, at) => areHeld[at])) {
    if (String(await lexicon.stemOf(word)) !== own) found.push(standIn(word, run, VARIANT_WEIGHT));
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
  const shortest = /\d/.test(key) ? 1 : SHORTEST_HALF;
  const ways = [...key].map((_, at) => [key.slice(0, at), key.slice(at)]);
  const fit = ways.filter((way) => way.every((half) => half.length >= shortest && !lexicon.stopWords.has(half)));
  const found = await gather(fit, async (way) => {
    const words = standIn(way.join(" "), run, SPLIT_WEIGHT);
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
  return found.flat().length ? [standIn(word, run, COMPOUND_WEIGHT, found.flat())] : [];
}
