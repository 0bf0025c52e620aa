/* Orders the matches by the server's signals, as search/score/ does.
 *
 * Every match gets those that its postings give. The contenders also get those that need positions,
 * and the finalists, whose text is fetched, get `form`. Each step only adds, so the order holds
 * from one page of results to the next.
 */

import { BEST_PASSAGES, Reading } from "./reading.js";
import { keptForDate, keptForKind, liftNewer } from "./standing.js";
import { MAX_IMPACT, hitsIn } from "./store.js";
import { LEVEL, gather, groupsOf, standsIn, sum } from "./words.js";

/** @import { Meaning } from "./meaning.js" */
/** @import { List } from "./store.js" */
/** @import { QueryTerms } from "./terms.js" */

const { CONTENDERS } = constantsOf("search.score.tuned");
const { EARLY_PART } = constantsOf("search.score.signals");
const { LEAST_SHARE: LEAST_FOR_FORM, ENDINGS, VERBATIM, VERBATIM_NAME, IN_TITLE, OTHER_CASE } = constantsOf("search.score.form");
const { SCORE_UNIT } = constantsOf("static.dictionary");
const { SHORT_TITLE } = constantsOf("index.build.impacts");
const FINALISTS = 12; // a browser fetches six at a time

/** Gives each page's greatest impacts in any of the lists.
 * @param {List[]} lists */
function greatest(lists) {
  if (lists.length === 1) return lists[0].postings;
  /** @type {List["postings"]} */
  const merged = new Map();
  for (const [page, posting] of lists.flatMap(({ postings }) => [...postings])) {
    const { impact, others } = merged.get(page) ?? posting;
    merged.set(page, { ...posting, impact: Math.max(impact, posting.impact), others: Math.max(others, posting.others) });
  }
  return merged;
}

export class Ranking {
  /** @type {Map<number, Reading>} */
  readings = new Map();
  /** @type {Map<number, number>} How well the title of each dated finalist answers. */
  titles = new Map();

  /** @param {QueryTerms} query @param {Kinds} kinds @param {Dates} dates @param {Meaning} meaning */
  constructor(query, kinds, dates, meaning) {
    const { site, store } = query.lexicon;
    const { shares, popularity, boosts } = site;
    const forDate = keptForDate(dates, query.text);
    this.kept = Float64Array.from(site.kept, (kept, page) => (kept / MAX_IMPACT) * keptForKind(kinds, page) * forDate(page));
    this.dates = dates;
    const [text, coverage, others, name] = Array.from({ length: 4 }, () => new Float64Array(store.manifest.pages));
    for (const { lists, weight } of query.all) {
      for (const [page, posting] of greatest(lists)) {
        text[page] += weight * posting.impact;
        coverage[page] += weight;
        others[page] += (weight * posting.others) / SCORE_UNIT;
      }
    }
    for (const { lists, weight } of query.names) {
      for (const [page, { impact }] of greatest(lists)) name[page] = Math.min(name[page] + weight * impact, 1);
    }
    this.query = query;
    this.coverage = coverage;
    this.name = name;
    this.others = others;
    this.meaning = meaning;
    this.popular = text.map((own, page) => shares.popularity * (popularity[page] / MAX_IMPACT) * (query.all.length ? Math.sqrt(own) : 1));
    this.sums = text.map((own, page) => {
      const covered = query.typed.length ? coverage[page] ** 2 : 1;
      const signals = shares.text * (1 - EARLY_PART) * own + shares.coverage * covered + shares.name * name[page];
      return (signals + others[page] + this.popular[page] + (boosts[page] ?? 0)) * this.kept[page];
    });
  }

  /** Scores by how like the pages are to those that `related:` names, and by nothing else.
   * @param {Map<number, number>[]} alike */
  scoreBy(alike) {
    this.sums = this.sums.map((_, page) => sum(alike, (likeness) => likeness.get(page) ?? 0));
  }

  /** @param {number} page */
  score(page) {
    return this.sums[page] + (this.query.lexicon.site.bonuses[page] ?? 0);
  }

  /** @type {(pages: Iterable<number>) => number[]} */
  inOrder(pages) {
    return [...pages].sort((one, other) => Math.round(1e9 * (this.score(other) - this.score(one))) || one - other);
  }

  /** @param {number[]} pages */
  async read(pages) {
    const { query, readings } = this;
    const lists = [...query.known.values(), query.names[0]].flatMap((own) => own.lists);
    await gather(lists, (list) => list.loadHits(pages));
    return pages.map((page) => readings.get(page) ?? readings.set(page, new Reading(query, page)).get(page));
  }

  /** @type {(matches: Iterable<number>) => Promise<number[]>} */
  async ranked(matches) {
    const inOrder = this.inOrder(matches);
    // The positions of a very common term come in pieces, each for a few pages.
    const isCostly = [...this.query.known.values()].some(({ lists }) => lists.some(({ pieces }) => pieces.length));
    const closest = inOrder.filter((page) => this.meaning?.closest.includes(page));
    await this.refine(inOrder.slice(0, isCostly ? FINALISTS : CONTENDERS), closest);
    return this.inOrder(inOrder);
  }

  /** @param {number[]} contenders @param {number[]} closest in meaning, which are finalists too */
  async refine(contenders, closest) {
    const { query, sums, kept, meaning } = this;
    const { shares } = query.lexicon.site;
    const hasWords = query.content.some((term) => term.typed);
    if (!hasWords && !meaning) return;
    for (const reading of await this.read([...new Set([...contenders, ...closest])])) {
      const { early, nearness } = reading.byPositions();
      sums[reading.number] += (shares.text * EARLY_PART * early + shares.nearness * nearness) * kept[reading.number];
    }
    const best = [...new Set([...this.inOrder(contenders).slice(0, FINALISTS + (meaning?.effort.runnersUp ?? 0)), ...closest])];
    const [readings] = await Promise.all([gather(best, (page) => this.readings.get(page).load()), meaning?.measure(best)]);
    for (const reading of readings) {
      const page = reading.number;
      if (hasWords) sums[page] += shares.form * form(reading, this.name[page]) * kept[page];
      if (page in this.dates.published) this.titles.set(page, titleSignal(reading));
      if (!meaning) continue;
      // Of the other signals in that sum, the text of links is much the greatest.
      const inTitle = titleSignal(reading);
      const title = shares.title * inTitle;
      const parts = { popularity: this.popular[page], title, link_text: Math.max(this.others[page] - title, 0) };
      sums[page] += meaning.gain(reading, inTitle, parts) * kept[page];
    }
    liftNewer(this, best);
  }
}

/** The lists have this signal only in a sum with others.
 * @param {Reading} reading */
function titleSignal({ query, page, number }) {
  const inTitle = query.all.filter(({ lists }) => hitsIn(lists, number).has(query.lexicon.store.manifest.lanes.title));
  const words = groupsOf(page.title).flat().filter(({ text }) => !query.lexicon.stopWords.has(text.toLowerCase()));
  return sum(inTitle, (term) => term.weight) * Math.min(Math.sqrt(SHORT_TITLE / words.length), 1);
}

/** Measures whether the words have the endings that were typed, and the query stands verbatim.
 * @type {(reading: Reading, name: number) => number} */
function form(reading, name) {
  const { query, page, first } = reading;
  const [typed, mayGoOn] = [query.text.replace(/\(\)$/, ""), query.isUnfinished];
  const best = reading.best(false).slice(0, BEST_PASSAGES).filter(({ worth }, _, [top]) => worth >= LEAST_FOR_FORM * top.worth);
  const text = [page.title, ...best.flatMap(({ at }) => page.passages[at].slice(5))].join("\n");
  const [lowered, title] = [text.toLowerCase(), page.title.toLowerCase()];
  const terms = query.content.filter((term) => term.typed);
  const held = terms.filter((term) => (first.has(term) || title.includes(term.typed)) && standsIn(term.typed.replace("*", ""), lowered, mayGoOn));
  const isValue = name > 0 && Object.values(page.fields).flat().some((value) => String(value).toLowerCase().split(LEVEL).includes(typed.toLowerCase()));
  const literal = isValue || standsIn(typed, text, mayGoOn) ? 1 : OTHER_CASE * Number(typed === typed.toLowerCase() && standsIn(typed, lowered, mayGoOn));
  const words = isValue ? 1 : sum(held, (term) => term.weight) / sum(terms, (term) => term.weight);
  return ENDINGS * words + literal * (VERBATIM + VERBATIM_NAME * name) + IN_TITLE * Number(standsIn(typed.toLowerCase(), title, mayGoOn));
}
