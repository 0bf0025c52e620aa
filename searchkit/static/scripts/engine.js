/* Runs one search, in the steps of search/pipeline.py: parse, match, score, collect, excerpt. */

import { pinsFor } from "./curation.js";
import { present } from "./excerpts.js";
import { Translations, choices, facet, having, sorted } from "./fields.js";
import { common, union } from "./lexicon.js";
import { QueryError, holdingEach, matching, optionalOf, parse, standIn, wantedOf, withStandIns } from "./query.js";
import { Ranking } from "./ranking.js";
import { respelt, slipsIn } from "./spelling.js";
import { QueryTerms } from "./terms.js";
import { gather } from "./words.js";

/** @import { Lexicon } from "./lexicon.js" */

const MOST_RESULTS = 100;
const CORRECTED_WEIGHT = 0.6;

export class Search {
  /** @param {Lexicon} lexicon @param {string} text @param {Options} options */
  constructor(lexicon, text, { limit = 10, page = 1, mode = "any", sort = "rate", filters = [], facets = [], correct = true, ...others }) {
    if (!Number.isInteger(limit) || !Number.isInteger(page) || limit < 1 || page < 1 || !/^(any|all|phrase)$/.test(mode)) {
      throw new QueryError("bad_option", "limit and page are whole numbers from 1, and mode is any, all or phrase.");
    }
    if (limit > MOST_RESULTS) throw new QueryError("limit", `A page holds at most ${MOST_RESULTS} results; ask for fewer.`);
    this.lexicon = lexicon;
    this.store = lexicon.store;
    this.options = { limit, page, mode, sort, correct, filters: [filters].flat(), facets: [facets].flat(), ...others };
    /** @type {Answer} */
    this.answer = {
      query: text, total: 0, matches: 0, page, suggestion: null, has_suggested: false, corrected: false, by_meaning: 0, lacks_words: false,
      excluded: [], with_some_words: 0, preferred_language: null, results: [], facets: {}, commercial: null,
    };
  }

  async run() {
    const { answer, lexicon, options, store } = this;
    const { families } = store.manifest;
    const [understood, chosen, [kin]] = await Promise.all([this.understand(), choices(store, options.filters), families ? store.read(families) : [[]]]);
    const { words } = understood;
    const found = await this.forSorting(words, understood.found, chosen);
    const pins = pinsFor(lexicon, [answer.query, ...(answer.has_suggested ? [answer.suggestion] : [])])
      .filter(({ page }) => [...chosen.values()].every((pages) => pages.has(page)));
    const pinned = pins.map(({ page }) => page).filter((page) => page !== undefined);
    const outside = pins.filter(({ url }) => url);
    const matches = common([found, ...chosen.values()]);
    const translations = new Translations(kin, options.prefer_lang ?? "");
    const ranking = new Ranking(await new QueryTerms(lexicon, wantedOf(words)).weigh());
    const [ordered] = await Promise.all([this.ordered(ranking, matches, translations, pinned), this.count(found, chosen, pinned)]);

    const all = [...outside, ...pinned, ...ordered];
    const wanted = all.slice((options.page - 1) * options.limit, options.page * options.limit);
    const pages = wanted.filter((page) => typeof page === "number");
    const coverage = (/** @type {number} */ page) => (matches.has(page) ? ranking.coverage[page] : undefined);
    const shown = pages.map((page) => translations.forReader(page, coverage, pinned.includes(page)));
    if (options.sort !== "rate") await ranking.refine(pages, pages.length);
    const readings = await gather(await ranking.read(shown), (reading) => reading.load());
    answer.results = [
      ...wanted.filter((pin) => typeof pin !== "number").map((pin) => this.result(pin, pin, 0, null)),
      ...readings.map((reading, at) => this.result(reading.page, pins.find(({ page }) => page === shown[at]), ranking.score(pages[at]), present(reading))),
    ];
    answer.results.slice(wanted.length - pages.length).forEach((result, at) => (result.pinned = pinned.includes(pages[at])));
    answer.total = all.length;
    answer.matches = union([matches, pinned]).size + outside.length;
    answer.excluded = words.filter(({ sign }) => sign === "-").map(({ text }) => text);
    answer.preferred_language = translations.offered(pages);
    const { typed } = ranking.query;
    if (shown.length && options.page === 1 && !pins.length && typed.length > 1 && typed.some((term) => !term.isStop && !readings[0].first.has(term))) {
      answer.lacks_words = !(await holdingEach(lexicon, optionalOf(lexicon, words), words)).every((holders) => holders.has(shown[0]));
    }
    return answer;
  }

  /** Gives a query's words with their stand-ins, and the pages that match before any value is chosen.
   * @param {string} text @param {(words: Words[]) => Words[]} amend */
  async match(text, amend = (words) => words) {
    const { lexicon, options, store } = this;
    const { words: typed, filters } = parse(text, options.mode, store.manifest);
    const [expanded, ...passing] = await Promise.all([withStandIns(lexicon, typed, options.partial ? text : ""), ...filters.map((filter) => having(store, filter))]);
    const wantsAll = text.trim() === "*" || filters.length > 0 || (!text.trim() && options.filters.length > 0);
    const words = amend(expanded);
    const pages = await matching(lexicon, words, () => new Set(Array(wantsAll ? store.manifest.pages : 0).keys()));
    return { words, found: new Set([...pages].filter((page) => filters.every(({ sign }, at) => passing[at].has(page) === (sign !== "-")))) };
  }

  /** Gives the answer its suggestion, and searches for what was meant too. */
  async understand() {
    const { answer, lexicon, options } = this;
    const typed = await this.match(answer.query);
    const slips = await slipsIn(lexicon, wantedOf(typed.words));
    if (!slips.length || !(await this.match(respelt(answer.query, slips))).found.size) return typed;
    answer.suggestion = respelt(answer.query, slips);
    const mended = slips.filter(({ words, findsPages }) => options.correct && !words.sign && !words.phrase && !findsPages);
    if (!mended.length) return typed;
    const meant = await this.match(respelt(answer.query, mended.filter(({ codes }) => !codes)), (words) =>
      words.flatMap((own) => {
        if (own.standsFor) return [own];
        const slip = mended.find((other) => other.codes && other.words.text === own.text);
        if (!typed.words.some(({ text }) => text === own.text)) own.weight = CORRECTED_WEIGHT;
        return slip ? [own, standIn(slip.better, [own], CORRECTED_WEIGHT, slip.codes)] : [own];
      }),
    );
    answer.has_suggested = meant.found.size > 0;
    answer.corrected = answer.has_suggested && !typed.found.size;
    return meant;
  }

  /** An order by date or field would put first a page that has only one of the words.
   * @type {(words: Words[], found: Set<number>, chosen: Map<string, Set<number>>) => Promise<Set<number>>} */
  async forSorting(words, found, chosen) {
    const { answer, lexicon, options } = this;
    if (options.sort === "rate" || options.some_words) return found;
    const whole = common([found, ...(await holdingEach(lexicon, optionalOf(lexicon, words), words))]);
    const [some, all] = [found, whole].map((pages) => common([pages, ...chosen.values()]).size);
    answer.with_some_words = all && some - all;
    return all ? whole : found;
  }

  /** @type {(ranking: Ranking, matches: Set<number>, translations: Translations, pinned: number[]) => Promise<number[]>} */
  async ordered(ranking, matches, translations, pinned) {
    if (this.options.sort === "rate") return ranking.ranked(translations.firsts(ranking.inOrder(matches), pinned));
    return translations.firsts(await sorted(this.store, this.options.sort, matches), pinned);
  }

  /** @type {(found: Set<number>, chosen: Map<string, Set<number>>, pinned: number[]) => Promise<void>} */
  async count(found, chosen, pinned) {
    const names = this.options.facets.map((name) => name.toLowerCase());
    const counts = await gather(names, (name) => {
      const limits = [...chosen].filter(([field]) => field !== name || !this.options.open_facets).map(([, pages]) => pages);
      return facet(this.store, name, union([common([found, ...limits]), pinned]));
    });
    this.answer.facets = Object.fromEntries(names.map((name, at) => [name, counts[at]]));
  }

  /** @type {(page: Partial<Page>, pin: Pin, score: number, shown: ReturnType<typeof present>) => Result} */
  result({ url: address, title, size = 0, modified = null, type = "text/html", language = null, fields = {}, translations = [] }, pin, score, shown) {
    const { manifest, base } = this.store;
    const absolute = (/** @type {Value} */ own) => (String(own).startsWith("./") ? new URL(manifest.root + own, base).href : String(own));
    const { snippet = "", section = null, marks = { title: [], snippet: [], section: [] } } = shown ?? {};
    const url = absolute(address);
    return {
      url, title: pin?.title || title, snippet: pin?.text || snippet, score: Number(score.toFixed(6)), size, modified, type, language,
      fields: structuredClone(fields.image ? { ...fields, image: fields.image.map(absolute) } : fields),
      marks: { ...marks, ...(pin?.title && { title: [] }), ...(pin?.text && { snippet: [] }) },
      pinned: Boolean(pin), by_meaning: false, more_from_site: 0,
      section: section && { title: section.title, url: `${url.split("#")[0]}#${encodeURI(section.anchor).replaceAll("#", "%23")}` },
      translations: translations.map((other) => ({ ...other, url: absolute(other.url) })),
      cached: false,
    };
  }
}
