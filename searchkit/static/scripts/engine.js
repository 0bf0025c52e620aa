/* Runs one search, in the steps of search/pipeline.py: parse, match, score, collect, excerpt. */

import { pagesLike } from "./addresses.js";
import { pinsFor } from "./curation.js";
import { present } from "./excerpts.js";
import { facet, filterOf, placesBy, unfolded } from "./fields.js";
import { common, union } from "./lexicon.js";
import { Matcher, everything, passing } from "./matching.js";
import { Meaning } from "./meaning.js";
import { QueryError, aroundOperators, isWords, parse, wantedLeaves } from "./parser.js";
import { Ranking } from "./ranking.js";
import { ofSizes, wishesIn } from "./shopping.js";
import { respelt, slipsIn } from "./spelling.js";
import { standIn, wantedOf, withStandIns } from "./stand_ins.js";
import { kindsIn } from "./standing.js";
import { QueryTerms } from "./terms.js";
import { Translations } from "./translations.js";
import { gather, keyOf } from "./words.js";

/** @import { Lexicon } from "./lexicon.js" */

const MOST_RESULTS = 100;
const { WEIGHT: CORRECTED_WEIGHT } = constantsOf("search.query.spelling");
const { MOST_CAPITALS } = constantsOf("search.pipeline");

/** @typedef {{clause: Clause, words: Words[], found: Set<number>, wishes: Wish[]}} Understood */

/** @type {(ranking: Ranking, matches: Set<number>) => (page: number) => number} */
const coverageIn = (ranking, matches) => (page) => (matches.has(page) ? ranking.coverage[page] : undefined);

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
      excluded: [], with_some_words: 0, preferred_language: null, results: [], facets: {}, ranges: {}, tabs: [], wishes: [], commercial: null,
    };
  }

  async run() {
    const { answer, lexicon, options, store } = this;
    const { families, dates } = store.manifest;
    const filters = options.filters.map(filterOf);
    /** @type {any[]} */
    const stored = [families ? store.read(families) : [{ families: [] }], dates ? store.read(dates) : [{ published: {}, ends: {} }]];
    const [typed, chosen, [[kin], [times]]] = await Promise.all([this.match(answer.query), this.choices(filters), Promise.all(stored)]);
    answer.wishes = typed.wishes;
    if (options.sort === "rate") options.sort = typed.wishes.find(({ sort }) => sort)?.sort ?? "rate";
    const filtered = (/** @type {Set<number>} */ pages) => common([pages, ...chosen.values()]);
    const { clause, words, found: byWords, texts, replaced = [] } = await this.corrected(typed, filtered);
    const matcher = new Matcher(lexicon, words);
    const [query, kinds] = await Promise.all([new QueryTerms(lexicon, wantedOf(words)).weigh(), kindsIn(lexicon, wantedOf(words))]);
    const meaning = await this.meaningOf(matcher, clause, query, byWords, replaced);
    const withAnyWord = meaning ? union([byWords, meaning.added]) : byWords;
    const found = await this.forSorting(matcher, clause, withAnyWord, kinds);
    const valuesOf = (/** @type {string} */ name) => [...filters, ...wantedLeaves(clause)].flatMap((leaf) => (!isWords(leaf) && leaf.name === name ? [leaf.value] : []));
    const translations = new Translations(store.manifest, kin, options.prefer_lang ?? "", valuesOf("lang"), answer.query);
    const allPins = pinsFor(lexicon, texts);
    const pins = allPins.filter(({ page }) => [...chosen.values()].every((pages) => pages.has(page)));
    const pagesOf = (/** @type {Pin[]} */ some) => some.map(({ page }) => page).filter((page) => page !== undefined);
    const pinned = translations.firsts(pagesOf(pins));
    const outside = pins.filter(({ url }) => url);
    const matches = filtered(found);
    const ranking = new Ranking(query, kinds, times, meaning);
    const related = query.typed.length ? [] : wantedLeaves(clause).flatMap((leaf) => (!isWords(leaf) && leaf.name === "related" ? [leaf] : []));
    const alike = await gather(related, (filter) => pagesLike(store, filter));
    if (alike.some(({ size }) => size)) ranking.scoreBy(alike);
    const [ordered] = await Promise.all([this.ordered(ranking, matches, translations, pinned), this.count(union([found, pagesOf(allPins)]), chosen, translations, valuesOf)]);
    if (found !== withAnyWord) answer.with_some_words = translations.firsts(filtered(withAnyWord), pinned).length - ordered.length;

    const all = [...outside, ...pinned, ...ordered];
    const wanted = all.slice((options.page - 1) * options.limit, options.page * options.limit);
    const pages = wanted.filter((page) => typeof page === "number");
    const shown = pages.map((page) => translations.forReader(page, coverageIn(ranking, matches), pinned.includes(page)));
    const readings = await gather(await ranking.read(shown), async (reading) => {
      const position = await meaning?.sectionOf(await reading.load());
      await (position === undefined ? reading.load() : reading.choose(position));
      return reading;
    });
    answer.results = [
      ...wanted.filter((pin) => typeof pin !== "number").map((pin) => this.result(pin, pin, 0, null)),
      ...readings.map((reading, at) => this.result(reading.page, pins.find(({ page }) => page === shown[at]), ranking.score(pages[at]), present(reading))),
    ];
    const byMeaning = [...(meaning?.added ?? [])].filter((page) => matches.has(page) && !pinned.includes(page));
    answer.results.slice(wanted.length - pages.length).forEach((result, at) => {
      Object.assign(result, { pinned: pinned.includes(pages[at]), by_meaning: byMeaning.includes(shown[at]) });
    });
    answer.by_meaning = byMeaning.length;
    answer.total = all.length;
    answer.matches = union([matches, pagesOf(pins)]).size + outside.length;
    answer.excluded = clause.forbidden.flatMap(wantedLeaves).filter(isWords).map(({ text }) => text);
    answer.preferred_language = translations.offered(pages);
    const terms = query.typed;
    if (shown.length && options.page === 1 && !pins.length && terms.length > 1 && terms.some((term) => !term.isStop && !readings[0].first.has(term))) {
      answer.lacks_words = !(await matcher.holdingEach(clause)).every((holders) => holders.has(shown[0]));
    }
    return answer;
  }

  /** Gives, for each field that has values chosen, the pages with any of them.
   * @param {Filter[]} filters */
  async choices(filters) {
    const found = await gather(filters, (filter) => passing(this.store, filter));
    return new Map(filters.map(({ name }) => [name, union(found.filter((_, at) => filters[at].name === name))]));
  }

  /** AND, OR and NOT are words where the site has them between their neighbours.
   * @param {string} text */
  async parsed(text) {
    const { lexicon, options, store } = this;
    const phrases = aroundOperators(text);
    const areHeld = phrases.length <= MOST_CAPITALS ? await gather(phrases, (phrase) => lexicon.isHeld({ text: phrase, start: 0, sign: "", phrase: true })) : [];
    const areWords = areHeld.length > 0 && areHeld.every(Boolean);
    // Mode `all` suits either reading of AND.
    const mode = areWords && options.mode === "any" && !/(^|\s)(OR|NOT)(\s|$)/.test(text) ? "all" : options.mode;
    return parse(text, mode, store.manifest, !areWords);
  }

  /** Gives a query's words with their stand-ins, and the pages that match before any value is chosen.
   * @param {string} typed @param {(words: Words[]) => Words[]} amend */
  async match(typed, amend = (words) => words) {
    const { lexicon, options, store } = this;
    const [text, wishes] = options.correct && options.mode !== "phrase" ? await wishesIn(lexicon, typed, options) : [typed, []];
    const clause = await this.parsed(text);
    const limits = wishes.map(({ filter }) => filter).filter(Boolean);
    clause.required.push(...(limits.length || text.trim() || text === typed ? limits : ["price:.."]).map(filterOf));
    const words = amend(await withStandIns(lexicon, clause, options.partial ? text : ""));
    const wantsAll = typed.trim() === "*" || (!typed.trim() && options.filters.length > 0);
    return { clause, words, wishes, found: wantsAll ? everything(store) : await new Matcher(lexicon, words).pages(clause) };
  }

  /** Gives the answer its suggestion, and searches for what was meant too. No filter changes that.
   * @type {(typed: Understood, filtered: (pages: Set<number>) => Set<number>) => Promise<Understood & {texts: string[], replaced?: string[]}>} */
  async corrected(typed, filtered) {
    const { answer, lexicon, options } = this;
    const slips = await slipsIn(lexicon, wantedOf(typed.words));
    const suggestion = respelt(answer.query, slips);
    const suggested = slips.length ? (await this.match(suggestion)).found : new Set();
    if (filtered(suggested).size) answer.suggestion = suggestion;
    const mended = slips.filter(({ words, findsPages }) => options.correct && !words.sign && !words.phrase && !findsPages);
    if (!mended.length || !suggested.size) return { ...typed, texts: [answer.query] };
    const meant = await this.match(respelt(answer.query, mended.filter(({ beside }) => !beside)), (words) =>
      words.flatMap((own) => {
        if (own.standsFor) return [own];
        const slip = mended.find((other) => other.beside && other.words.text === own.text);
        if (!typed.words.some(({ text }) => text === own.text)) own.weight = CORRECTED_WEIGHT;
        return slip ? [own, standIn(slip.better, [own], CORRECTED_WEIGHT, slip.beside)] : [own];
      }),
    );
    if (filtered(meant.found).size) Object.assign(answer, { suggestion, has_suggested: true, corrected: !filtered(typed.found).size });
    return { ...meant, texts: [answer.query, suggestion], replaced: mended.flatMap(({ beside, words }) => (beside ? [] : [words.text])) };
  }

  /** Meaning takes many fetches, which are spared where a query is more than plain words, or it would hardly count.
   * @type {(matcher: Matcher, clause: Clause, query: QueryTerms, byWords: Set<number>, replaced: string[]) => Promise<Meaning>} */
  async meaningOf(matcher, { required, optional, forbidden }, query, byWords, replaced) {
    const { options, store } = this;
    const isPlain = !required.flatMap(wantedLeaves).some(isWords) && optional.every((node) => isWords(node) && !(node.phrase || node.field || node.prefix));
    const meaning = store.manifest.meaning && options.semantic !== false && isPlain ? await Meaning.of(query, byWords, replaced) : null;
    const isNarrowed = required.length + forbidden.length > 0;
    await meaning?.find(isNarrowed ? await matcher.ofClause({ required, optional: [], forbidden }) : everything(store), byWords);
    return meaning;
  }

  /** An order by a field would put first a page with one of the words, another size or a spare part.
   * @type {(matcher: Matcher, clause: Clause, found: Set<number>, kinds: Kinds) => Promise<Set<number>>} */
  async forSorting(matcher, clause, found, kinds) {
    if (this.options.sort === "rate" || this.options.some_words) return found;
    const whole = common([found, ...(await matcher.holdingEach(clause))]);
    let among = whole.size ? whole : found;
    for (const pages of await ofSizes(this.lexicon, matcher.words)) among = common([among, pages]).size ? common([among, pages]) : among;
    if (!kinds) return among;
    const hasThings = common([among, kinds.things]).size > 0;
    const kept = [...among].filter((page) => (hasThings ? kinds.things.has(page) || !kinds.isProduct(page) : !kinds.isAccessory(page)));
    return kept.length ? new Set(kept) : among;
  }

  /** @type {(ranking: Ranking, matches: Set<number>, translations: Translations, pinned: number[]) => Promise<number[]>} */
  async ordered(ranking, matches, translations, pinned) {
    if (this.options.sort === "rate") return ranking.ranked(translations.firsts(ranking.inOrder(matches), pinned));
    // A page stands where the translation that is shown does, whose price may be another.
    const [places, byRelevance] = await Promise.all([placesBy(this.store, this.options.sort), ranking.ranked(matches)]);
    const inOrder = byRelevance.sort((one, other) => places.reduce((order, placeOf) => order || placeOf(one) - placeOf(other), 0));
    const shown = (/** @type {number} */ page) => translations.forReader(page, coverageIn(ranking, matches), false);
    return translations.firsts(inOrder.filter((page) => places[0](page) === places[0](shown(page))), pinned);
  }

  /** @type {(found: Set<number>, chosen: Map<string, Set<number>>, translations: Translations, valuesOf: (name: string) => string[]) => Promise<void>} */
  async count(found, chosen, translations, valuesOf) {
    const { answer, options, store } = this;
    const total = (/** @type {Iterable<number>} */ pages) => translations.firsts(pages).length;
    const filtered = (/** @type {string} */ but) => common([found, ...[...chosen].filter(([field]) => field !== but).map(([, pages]) => pages)]);
    const names = options.facets.map((name) => name.toLowerCase());
    const counts = await gather(names, (name) => facet(store, name, filtered(options.open_facets ? name : ""), total));
    answer.facets = Object.fromEntries(names.map((name, at) => [name, unfolded(counts[at], valuesOf(name))]));
    names.forEach((name, at) => {
      const numbers = counts[at].map(({ value }) => value).filter((value) => typeof value === "number").sort((one, other) => one - other);
      if (numbers.length) answer.ranges[name] = { min: numbers[0], max: numbers.at(-1) };
    });
    if (!options.tabs || !store.manifest.tabs.length) return;
    const sources = await facet(store, "source", filtered("source"), total);
    const countOf = (/** @type {string} */ label) => sources.find(({ value }) => keyOf(value) === keyOf(label))?.count ?? 0;
    answer.tabs = [{ value: "", count: total(filtered("source")) }, ...store.manifest.tabs.map((value) => ({ value, count: countOf(value) }))];
  }

  /** @type {(page: Partial<Page>, pin: Pin, score: number, shown: ReturnType<typeof present>) => Result} */
  result({ url: address, title, size = 0, modified = null, type = "text/html", language = null, fields = {}, translations = [], versions = [] }, pin, score, shown) {
    const absolute = (/** @type {Value} */ own) => this.store.absolute(String(own));
    const { snippet = "", section = null, marks = { title: [], snippet: [], section: [] } } = shown ?? {};
    const url = absolute(address);
    return {
      url, title: pin?.title || title, snippet: pin?.text || snippet, score: Number(score.toFixed(6)), size, modified, type, language,
      fields: structuredClone(fields.image ? { ...fields, image: fields.image.map(absolute) } : fields),
      marks: { ...marks, ...(pin?.title && { title: [] }), ...(pin?.text && { snippet: [] }) },
      pinned: Boolean(pin), by_meaning: false, more_from_site: 0,
      section: section && { title: section.title, url: `${url.split("#")[0]}#${encodeURI(section.anchor).replaceAll("#", "%23")}` },
      translations: translations.map((other) => ({ ...other, url: absolute(other.url) })),
      versions: versions.map((other) => ({ ...other, url: absolute(other.url) })),
      cached: false,
    };
  }
}
