/* Finds the pages and sections that are close to a query in meaning, as search/score/meaning.py does. */

import { lastOf } from "./store.js";
import { Vectors, directionOf, dot } from "./vectors.js";
import { fold, gather, groupsOf, isAscii, sum } from "./words.js";

/** @import { Lexicon } from "./lexicon.js" */
/** @import { Reading } from "./reading.js" */
/** @import { QueryTerms, Term } from "./terms.js" */

const { SOFTNESS, DILUTION, LEAST, LEAST_ALONE, LEAST_UNKNOWN, SHORTEST_KNOWN, CHANCE_SPREAD, HEADING_SHARE } = constantsOf("search.score.meaning");
const { FOR_ONE_WORD, FOR_WORDS, FOR_MANY, NAME_GIVES_WAY, SURE_NAME, CODE: LIKE_CODE, CODE_GIVES_WAY, AGAIN, LEAST_AS_SUBJECT } = constantsOf("search.score.meaning");
const { SEPARATOR } = constantsOf("text.names");
const { WORDS_AGAINST_MEANING } = constantsOf("search.excerpt.sections");
// The fewer words a query has, the more bytes they leave for pages, and the less often they find the page by themselves.
const EFFORTS = [
  { words: 3, compared: 1_000, closest: 8, runnersUp: 0 },
  { words: 6, compared: 300, closest: 5, runnersUp: 3 },
  { words: Infinity, compared: 200, closest: 4, runnersUp: 0 },
];
const LEAST_WORTH = 0.08; // of a share

/** @type {(numbers: number[]) => number} */
const placeOfGreatest = (numbers) => numbers.indexOf(Math.max(...numbers));

/** @type {(text: string) => string[]} */
const wordsOf = (text) => groupsOf(text).flat().map((part) => fold(part.text));

/** Tells if the query is mainly the page's title, so that its length is no sign that it matched by chance.
 * @param {Reading} reading @param {number} titleSignal */
function isSubject({ query, page }, titleSignal) {
  if (titleSignal <= LEAST_AS_SUBJECT) return false;
  const asked = wordsOf(query.text);
  const titles = page.title.split(new RegExp(SEPARATOR)).map((segment) => wordsOf(segment).filter((word) => !query.lexicon.stopWords.has(word)));
  return titles.some((title) => title.length && title.every((word) => asked.includes(word)));
}

/** @type {(query: QueryTerms) => Term[]} */
const codesIn = ({ ofWords }) => [...ofWords].flatMap(([{ text }, terms]) => (new RegExp(LIKE_CODE).test(text) ? terms : []));

/** Tells if a passage has all the words, so that meaning need not guess. Beside the page's subject that holds only for a code.
 * @param {Reading} reading @param {number[]} positions at which its passages start */
function isSpelledOut({ query, titled, hits }, positions) {
  const asked = query.content.filter((term) => term.typed && !titled.has(term));
  if (!asked.length || (titled.size && !codesIn(query).some((term) => asked.includes(term)))) return false;
  const passagesWith = asked.map((term) => new Set(hits.filter((hit) => hit.term === term).map((hit) => lastOf(positions, (start) => start <= hit.position))));
  return [...passagesWith[0]].some((passage) => passagesWith.every((others) => others.has(passage)));
}

/** Gives the weight of closeness. It gives way to a page's exact name, and to a code.
 * @param {QueryTerms} query @param {Set<number>} byWords */
function shareFor(query, byWords) {
  const { content, names } = query;
  const typed = content.filter((term) => term.typed);
  const codes = codesIn(query);
  const coded = sum(typed.filter((term) => codes.includes(term)), (term) => term.weight) / (sum(typed, (term) => term.weight) || 1);
  const named = names[0].lists.flatMap(({ postings }) => [...postings].filter(([page]) => byWords.has(page)));
  const surest = named.reduce((most, [, { impact }]) => Math.max(most, impact), 0);
  const byLength = content.length > 1 ? Math.min(FOR_WORDS, FOR_MANY / content.length) : FOR_ONE_WORD;
  return byLength * Math.max(1 - CODE_GIVES_WAY * coded, 0) * (1 - NAME_GIVES_WAY * Math.min(surest / SURE_NAME, 1));
}

export class Meaning {
  /** @type {Map<number, {closeness: number, dilution: number, reach: number, position: number}>} Each page's, with its closest passage's. */
  measured = new Map();
  /** @type {Awaited<ReturnType<Vectors["near"]>>} */
  near = [];
  /** @type {number[]} */
  closest = [];
  /** @type {Set<number>} Those of them that have none of the words. */
  added = new Set();

  /** Gives nothing if meaning would hardly count, or the table has nothing for the query.
   * @param {QueryTerms} query @param {Set<number>} byWords
   * @param {string[]} replaced by corrections. They may be no slips, so they count too. */
  static async of(query, byWords, replaced) {
    const share = shareFor(query, byWords) * query.lexicon.site.shares.meaning;
    if (!query.text || share < LEAST_WORTH) return null;
    const vectors = await Vectors.of(query.lexicon.store);
    const { rows, known } = await vectors.lookUp([query.text, ...replaced].join(" "));
    return rows.length ? new Meaning(query.lexicon, vectors, directionOf([vectors.common, ...rows]), known, share) : null;
  }

  /** @param {Lexicon} lexicon @param {Vectors} vectors @param {Float32Array} direction @param {string[]} known @param {number} share */
  constructor(lexicon, vectors, direction, known, share) {
    const isKnown = known.some((word) => !lexicon.stopWords.has(word) && (word.length >= SHORTEST_KNOWN || !isAscii(word)));
    const byChance = CHANCE_SPREAD * Math.sqrt(2 * Math.log(lexicon.store.manifest.pages));
    this.leastToAdd = isKnown ? Math.min(byChance, LEAST_ALONE) : LEAST_UNKNOWN;
    this.effort = EFFORTS.find(({ words }) => known.length <= words);
    this.share = share;
    this.vectors = vectors;
    this.direction = direction;
    this.unrelated = dot(vectors.unrelated, direction);
  }

  /** @param {number} cosine */
  scaled(cosine) {
    return (cosine - this.unrelated) / (1 - this.unrelated);
  }

  /** Finds the closest of the `allowed` pages, and those that need none of the words.
   * @param {Set<number>} allowed @param {Set<number>} byWords */
  async find(allowed, byWords) {
    this.near = await this.vectors.near(this.direction, this.effort.compared);
    const close = this.near.filter(({ page, cosine }) => allowed.has(page) && this.scaled(cosine) >= LEAST);
    const pages = [...new Set(close.map(({ page }) => page))].slice(0, this.effort.closest);
    await this.measure(pages);
    this.added = new Set(pages.filter((page) => !byWords.has(page) && this.measured.get(page).reach >= this.leastToAdd));
    this.closest = pages.filter((page) => byWords.has(page) || this.added.has(page));
  }

  /** @param {number[]} pages */
  measure(pages) {
    return gather(pages.filter((page) => !this.measured.has(page)), async (page) => {
      const { passages, stride, positions } = await this.vectors.ofPage(page);
      const sampled = passages.map((vector, at) => ({ number: at * stride, cosine: dot(vector, this.direction) }));
      const all = [...sampled, ...this.near.filter((other) => other.page === page && other.number % stride)];
      const values = all.map(({ cosine }) => this.scaled(cosine));
      const best = placeOfGreatest(values);
      const total = sum(values, (value) => Math.exp((value - values[best]) / SOFTNESS));
      const dilution = SOFTNESS * DILUTION * Math.log(Math.max(all.length, positions.length / 2));
      const closeness = Math.max(values[best] + SOFTNESS * Math.log(total) - dilution, 0);
      this.measured.set(page, all.length ? { closeness, dilution, reach: values[best], position: positions[all[best].number] } : { closeness: 0, dilution: 0, reach: 0, position: 0 });
    });
  }

  /** Gives what meaning adds to a score that has these parts.
   * @param {Reading} reading @param {number} titleSignal @param {Record<string, number>} parts */
  gain(reading, titleSignal, parts) {
    const { closeness, dilution } = this.measured.get(reading.number);
    const own = isSubject(reading, titleSignal) ? closeness + dilution : closeness;
    return this.share * Math.max(own + sum(Object.keys(AGAIN), (name) => AGAIN[name] * parts[name]), 0);
  }

  /** Gives where the passage starts that answers what is asked beside the title's words, if meaning can tell.
   * @param {Reading} reading */
  async sectionOf(reading) {
    const { number, page, query, titled } = reading;
    const otherwise = this.added.has(number) ? this.measured.get(number).position : undefined;
    if (reading.named.length || reading.quoted.length) return otherwise;
    const inTitle = new Set(titled.size ? [...wordsOf(page.title), ...[...titled].map((term) => fold(term.typed))] : []);
    const rest = query.text.split(" ").filter((word) => !wordsOf(word).every((part) => inTitle.has(part)));
    const [{ rows }, { passages, stride, positions, headings, headingOf }] = await Promise.all([this.vectors.lookUp(rest.join(" ")), this.vectors.ofPage(number)]);
    if (!rows.length || !headings.length || isSpelledOut(reading, positions)) return otherwise;
    const direction = directionOf(rows);
    const scores = passages.map((vector, at) => {
      const closeness = HEADING_SHARE * dot(headings[headingOf[at * stride]], direction) + (1 - HEADING_SHARE) * dot(vector, direction);
      return closeness + WORDS_AGAINST_MEANING * reading.worthOf(positions[at * stride], positions[at * stride + 1] ?? Infinity, true);
    });
    return positions[placeOfGreatest(scores) * stride];
  }
}
