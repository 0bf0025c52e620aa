/* Finds where a query's terms stand in one page, and so which part of its text to fetch. */

import { VARIANT_ROOM, phraseStarts } from "./lexicon.js";
import { hitsIn, lastOf } from "./store.js";
import { compounds, sum } from "./words.js";

/** @import { QueryTerms, Term } from "./terms.js" */
/** @typedef {{position: number, rank: number, term: Term}} Hit */

const { NUMBER_OF } = constantsOf("index.schema");
const { early: EARLY, farthest: FARTHEST, window: WINDOW, pair: PAIR, whole: WHOLE, parts: PARTS } = constantsOf("search.reading:ReadingRules");
const { worth: WORTH, named: NAMED, quoted: QUOTED } = constantsOf("search.reading:ReadingRules");
export const { best_passages: BEST_PASSAGES } = constantsOf("search.reading:ReadingRules");
export const { TITLE_WORTH } = constantsOf("search.excerpt.sections");
// Lanes. Each has that of its variants after it.
const [BODY, NAMES, TITLE] = ["text", "name", "title"].map((field) => 2 * NUMBER_OF[field]);
const PASSAGE = 80; // terms, which is about what one has
const IN_ORDER = 0.1; // what a place gains from the whole query

/** @type {(lane: number, coordinate: number) => number} */
const positionOf = (lane, coordinate) => (lane % 2 ? Math.floor(coordinate / VARIANT_ROOM) : coordinate);

export class Reading {
  /** @type {Page} */
  page = null;
  /** @type {number} The place, in that piece, of a passage that meaning has chosen. */
  chosen = null;

  /** The hits of the page must have been loaded.
   * @param {QueryTerms} query @param {number} number */
  constructor(query, number) {
    const lanes = new Map([...query.known.values()].map((term) => [term, hitsIn(term.lists, number)]));
    const startsOf = (/** @type {Term[]} */ run) => phraseStarts(run.map((term) => (term.stems.length ? lanes.get(term) : null)));
    this.query = query;
    this.number = number;
    /** @type {Hit[]} */
    this.hits = query.content
      .flatMap((term) => [BODY, BODY + 1].flatMap((lane) => (lanes.get(term).get(lane) ?? []).map((hit) => ({ position: positionOf(lane, hit >>> 2), rank: hit & 3, term }))))
      .sort((one, other) => one.position - other.position);
    this.first = new Map(this.hits.toReversed().map(({ term, position }) => [term, position]));
    this.inOrder = query.typed.length > 1 ? startsOf(query.typed).filter(([lane]) => lane === BODY).map(([, start]) => start) : [];
    const named = hitsIn(query.names[0].lists, number).get(NAMES) ?? [];
    const quoted = query.phrases.flatMap(startsOf).filter(([lane]) => lane < NAMES);
    this.named = named.map((hit) => hit >>> 2);
    this.quoted = quoted.map(([lane, start]) => positionOf(lane, start));
    this.titled = new Set(query.content.filter((term) => lanes.get(term).has(TITLE) || lanes.get(term).has(TITLE + 1)));
    // The words of the title found the page, and stand all over it. The others ask for a part of it.
    this.asksForAspect = this.titled.size > 0 && !named.length && !quoted.length && query.content.some((term) => term.typed && !this.titled.has(term));
  }

  /** Gives how early and how near the typed terms stand, each from 0 to 1. */
  byPositions() {
    const terms = this.query.content.filter((term) => term.typed);
    const total = sum(terms, (term) => term.weight) || 1;
    const held = terms.filter((term) => this.first.has(term));
    const hits = held.length > 1 ? this.hits.filter(({ term }) => term.typed) : [];
    const gains = new Map(terms.map((term) => [term, 0]));
    hits.slice(1).forEach((hit, at) => {
      const distance = Math.max(hit.position - hits[at].position, 1);
      if (hit.term === hits[at].term || distance >= FARTHEST) return;
      for (const { term } of [hit, hits[at]]) gains.set(term, gains.get(term) + 1 / distance ** 2);
    });
    let window = 0;
    const latest = new Map();
    for (const { term, position } of hits) {
      const within = [...latest.set(term, position).keys()].filter((other) => position - latest.get(other) <= WINDOW);
      if (within.length > 1) window = Math.max(window, sum(within, (other) => other.weight));
    }
    const near = PARTS[0] * sum(gains, ([term, gain]) => (term.weight * gain) / (gain + PAIR)) + PARTS[1] * window;
    return {
      early: sum(held, (term) => (term.weight * EARLY) / (EARLY + this.first.get(term))) / total,
      nearness: near / total + (PARTS[2] * this.inOrder.length) / (this.inOrder.length + WHOLE),
    };
  }

  /** @type {(start: number, end: number, isAspect: boolean) => number} */
  worthOf(start, end, isAspect) {
    const { hits } = this;
    const held = new Map();
    for (let at = lastOf(hits, ({ position }) => position < start); at < hits.length && hits[at].position < end; at++) {
      if (hits[at].position >= start) held.set(hits[at].term, Math.max(held.get(hits[at].term) ?? 0, WORTH[hits[at].rank]));
    }
    const has = (/** @type {number[]} */ positions) => Number(positions.some((position) => start <= position && position < end));
    const words = sum(held, ([term, worth]) => term.weight * worth * (isAspect && this.titled.has(term) ? TITLE_WORTH : 1));
    return words + NAMED * has(this.named) + QUOTED * has(this.quoted) + IN_ORDER * has(this.inOrder);
  }

  /** Fetches the piece of its text that holds the most of the query. */
  async load() {
    const likeliest = [this.quoted, this.named, this.hits.map(({ position }) => position)].find((own) => own.length) ?? [];
    let [best, most] = [0, 0];
    for (const start of likeliest.slice(0, 2_000)) {
      const worth = this.worthOf(start, start + PASSAGE, this.asksForAspect);
      if (worth > most + 1e-9) [best, most] = [start, worth];
    }
    // The stretch may cross into the next piece, and then its weightiest word decides.
    const within = this.quoted.length || this.named.length ? [] : this.hits.filter(({ position }) => best <= position && position < best + PASSAGE);
    const worthAt = (/** @type {Hit} */ { position }) => this.worthOf(position, position + 1, this.asksForAspect);
    best = within.sort((one, other) => worthAt(other) - worthAt(one))[0]?.position ?? best;
    this.page ??= await this.query.lexicon.store.page(this.number, best);
    return this;
  }

  /** Fetches the piece with the passage that starts there, to be shown.
   * @param {number} position */
  async choose(position) {
    this.page = await this.query.lexicon.store.page(this.number, position);
    this.chosen = this.page.passages.length ? lastOf(this.page.passages, ([start]) => start <= position) : null;
  }

  /** Gives the fetched passages that hold some of the query, the best first.
   * @param {boolean} isAspect */
  best(isAspect) {
    const { passages } = this.page;
    const scored = passages.map(([start, , , , , ...blocks], at) => {
      const end = passages[at + 1]?.[0] ?? start + this.lengthOf(blocks);
      return { at, start, end, worth: this.worthOf(start, end, isAspect) };
    });
    return scored.filter(({ worth }) => worth).sort((one, other) => other.worth - one.worth);
  }

  /** @param {string[]} blocks */
  lengthOf(blocks) {
    return sum(blocks, (block) => 1 + sum(compounds(block).flat(), (part) => (part.unspaced ? Math.max(part.text.length - 1, 1) : 1)));
  }
}
