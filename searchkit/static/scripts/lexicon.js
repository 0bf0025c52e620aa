/* Turns a query's words into terms, and finds the pages that hold them. */

import { hitsIn } from "./store.js";
import { fold, gather, groupsOf, humps, isAscii, isPlain, lower, pairsOf, withoutLongVowels } from "./words.js";

/** @import { List, Store } from "./store.js" */

// The marks in the dictionary's keys.
export const { TERM, NAME, KIND, SERVES, BY_START, BY_END, COMPLETIONS } = constantsOf("static.dictionary");
export const { ENDING, CODE } = constantsOf("text.vocabulary");

export const { variant_room: VARIANT_ROOM } = constantsOf("core.recoding:Layout");
const { LONGEST_TERM } = constantsOf("text.analysis");
const { MOST_EXPANSIONS } = constantsOf("search.query.lexicon");
const LONGEST_ENDING = 7;
const MOST_FOR_SHORT_PREFIX = 5; // each is a fetch, and the next key brings other ones

/** @type {(sets: Iterable<number>[]) => Set<number>} */
export const union = (sets) => new Set(sets.flatMap((set) => [...set]));

/** @type {(sets: Set<number>[]) => Set<number>} */
export const common = ([first, ...others]) => new Set([...first].filter((page) => others.every((set) => set.has(page))));

/** Gives the lane and the coordinate at which the terms follow one another. Null is any term.
 * @type {(run: Lanes[]) => number[][]} */
export function phraseStarts(run) {
  const lead = run.findIndex(Boolean);
  return [...(run[lead] ?? [])].flatMap(([lane, hits]) => {
    const held = run.map((lanes) => lanes && new Set(lanes.get(lane)?.map((hit) => hit >>> 2)));
    const starts = hits.map((hit) => (hit >>> 2) - lead);
    return starts.filter((start) => held.every((own, at) => !own || own.has(start + at))).map((start) => [lane, start]);
  });
}

/** @type {(row: Row) => Map<number, string>} */
function termsIn([word, , pairs = []]) {
  const terms = new Map();
  for (let at = 0; at < pairs.length; at += 2) {
    terms.set(pairs[at], typeof pairs[at + 1] === "number" ? [...word].slice(0, pairs[at + 1]).join("") : pairs[at + 1]);
  }
  return terms;
}

/** Gives the terms that a word may have by its ending, the longest first.
 * @type {(word: string, language: Language) => string[]} */
function guesses(word, language) {
  const { name, endings } = language;
  const plain = name.startsWith("de") ? word.replace(/(?<!q)([aou])e/g, "$1") : word; // ue is ü
  const found = endings.flatMap(([ending, left, shortest]) => {
    const term = word.slice(0, word.length - ending.length) + left;
    return word.endsWith(ending) && term.length >= shortest ? [term] : [];
  });
  return [word, ...found.sort((one, other) => other.length - one.length), ...(plain === word ? [] : guesses(plain, language))];
}

export class Lexicon {
  /** @type {Site} It is there once any word has been looked up. */
  site = null;
  /** @type {Set<string>} Words whose terms were guessed from their starts, and which may be slips. */
  doubtful = new Set();

  /** @param {Store} store */
  constructor(store) {
    this.store = store;
    this.stopWords = new Set(store.manifest.stopWords);
  }

  async ready() {
    return (this.site = await this.store.site());
  }

  /** @param {Words} words */
  isStop({ text, phrase, prefix, field }) {
    return !phrase && !prefix && !field && this.stopWords.has(lower(text.replace(/^[.,;:!?]+|[.,;:!?]+$/g, "")));
  }

  /** @type {(term: string) => Stem} */
  verbatim(term) {
    return this.site.languages.map(() => term);
  }

  /** @type {(text: string) => Promise<Stem>} */
  async stemOf(text) {
    const word = fold(text).slice(0, LONGEST_TERM);
    const [row, { languages }] = await Promise.all([this.store.row(word), this.ready()]);
    const known = termsIn(row ?? [word]);
    let terms = await gather(languages, (_, at) => known.get(at) ?? this.termByEnding(word, at));
    if (!row && !terms.some(Boolean)) {
      terms = await gather(languages, ({ name }, at) => (name === "en" ? undefined : this.termByStart(word, at)));
      if (terms.some(Boolean)) this.doubtful.add(word);
    }
    return terms.map((term) => term ?? word);
  }

  /** @param {string} word @param {number} language */
  async termByEnding(word, language) {
    const found = await gather(guesses(word, this.site.languages[language]), async (guess) => {
      const [asWord, asTerm] = await Promise.all([this.store.row(guess), this.store.row(guess + TERM + language)]);
      return (asWord && termsIn(asWord).get(language)) ?? (asTerm && guess);
    });
    return found.find(Boolean);
  }

  /** Only English has all its endings listed. In another language a word's start has to do.
   * @param {string} word @param {number} language */
  async termByStart(word, language) {
    const shortest = Math.max(word.length - LONGEST_ENDING, Math.floor(word.length / 2) - 1, word.length > 5 ? 4 : 3);
    if (word.length <= shortest || !/^\p{L}+$/u.test(word)) return undefined;
    const starts = [...word.slice(shortest)].map((_, at) => word.slice(0, word.length - 1 - at));
    const rows = await gather(starts, (start) => this.store.row(start + TERM + language));
    // A stem may also end otherwise than its word, as `cheval` does for `chevaux`.
    const near = word.length > 5 && !this.store.isCrowded(starts[1]) ? await this.store.starting(starts[1]) : [];
    const [key] = rows.find(Boolean) ?? near.find(([own]) => own.slice(starts[1].length + 1) === TERM + language) ?? [];
    return key?.split(TERM)[0];
  }

  /** Tells without a fetch whether a folded word has this term.
   * @type {(word: string, term: string, language: number) => boolean} */
  isForm(word, term, language) {
    if (word === term || word[0] !== term[0]) return word === term;
    const known = termsIn(this.store.rows.get(word) ?? [word]).get(language);
    return known ? known === term : guesses(word, this.site.languages[language]).includes(term);
  }

  /** @type {(group: Part[]) => Promise<Stem[]>} */
  async stemsOf(group) {
    if (!group[0].unspaced) return gather(group, (part) => this.stemOf(part.text));
    await this.ready();
    return pairsOf(group[0].text).map((pair) => this.verbatim(pair));
  }

  /** Gives other runs that mean the whole compound: joined, split at its humps, or by its accents.
   * @type {(group: Part[]) => Promise<Stem[][]>} */
  async respellings(group) {
    if (group[0].unspaced) {
      const short = withoutLongVowels(fold(group[0].text));
      return short === fold(group[0].text) ? [] : [await this.stemsOf([{ ...group[0], text: short }])];
    }
    const texts = group.map((part) => part.text);
    const pieces = texts.flatMap(humps);
    const ways = [...(texts.length > 1 ? [[texts.join("")]] : []), ...(pieces.length > texts.length ? [pieces] : [])];
    if (texts.length === 1 && /^ה.{3}/.test(fold(texts[0]))) ways.push([fold(texts[0]).slice(1)]);
    const runs = await gather(ways, (way) => gather(way, (text) => this.stemOf(text)));
    if (texts.length > 1 || isAscii(texts[0]) || lower(texts[0]) === fold(texts[0])) return runs;
    const [row, stem] = await Promise.all([this.store.row(lower(texts[0])), this.stemOf(texts[0])]);
    return row ? [...runs, [stem.map((term, at) => termsIn(row).get(at) ?? term)]] : runs;
  }

  /** @type {(stems: Stem[], mark?: string) => Promise<Row[]>} */
  async rowsOf(stems, mark = TERM) {
    const keys = new Set(stems.flatMap((stem) => stem.flatMap((term, at) => (term ? [term + mark + at] : []))));
    return (await gather(keys, (key) => this.store.row(key))).filter(Boolean);
  }

  /** @type {(stems: Stem[], mark?: string) => Promise<List[]>} */
  async listsOf(stems, mark = TERM) {
    return gather(await this.rowsOf(stems, mark), (row) => this.store.list(row));
  }

  /** @param {string} word */
  async hasTerm(word) {
    return (await this.rowsOf([await this.stemOf(word)])).length > 0;
  }

  /** Gives the rows of the site's words that start so, the commonest first.
   * @param {string} prefix */
  async wordsStarting(prefix) {
    const rows = await this.store.starting(prefix);
    return rows.filter(([key, count, terms]) => count && (key < " " || Array.isArray(terms))).sort((one, other) => other[1] - one[1]);
  }

  /** @type {(text: string) => Promise<string[]>} */
  async expansions(text) {
    const prefix = fold(text);
    if (!this.store.isCrowded(prefix)) return (await this.wordsStarting(prefix)).slice(0, MOST_EXPANSIONS).map(([word]) => word);
    const commonest = (await this.store.row(COMPLETIONS + prefix))?.[1] ?? [];
    return prefix.length > 2 ? commonest : commonest.slice(0, MOST_FOR_SHORT_PREFIX);
  }

  /** Gives `char` for `to_ch`: the site's `to_char` tells more than all its words that start with `ch`.
   * @param {string} text */
  async endsOf(text) {
    const place = groupsOf(text).flat().length - 1;
    const wholes = place ? await this.expansions(text) : [];
    return [...new Set(wholes.map((whole) => groupsOf(whole).flat()[place]?.text).filter(Boolean))];
  }

  /** @type {(text: string) => Promise<Stem[]>} */
  async stemsStarting(text) {
    const prefix = fold(text);
    if (this.store.isCrowded(prefix)) {
      return gather([prefix, ...(await this.expansions(prefix)).filter(isPlain)], (word) => this.stemOf(word));
    }
    const [rows, { languages }] = await Promise.all([this.store.starting(prefix), this.ready()]);
    return rows.map((row) => {
      const [term, language] = row[0].split(TERM);
      const terms = Array.isArray(row[2]) ? termsIn(row) : new Map([[Number(language), term]]);
      return languages.map((_, at) => terms.get(at));
    });
  }

  /** Divides a run without spaces into the words of which a page must hold one.
   * @type {(text: string) => Promise<string[]>} */
  async wordsIn(text) {
    const run = fold(text);
    if ([...run].length < 3) return [run];
    // In Japanese a word ends where the script changes, and hiragana are mostly grammar.
    const pieces = run.match(/[\u30a1-\u30ff]{2,}|[^\u3041-\u30ff]{2,}/gu) ?? [run];
    const divided = await gather(pieces, async (piece) => {
      const bare = piece.replace(/(?<=..)(?:에서|으로|에게|부터|까지|[은는이가을를의에와과도로])$/, "");
      if (bare !== piece) return [bare, piece];
      if (piece.length < 4 || (await this.isHeld({ text: piece, phrase: true, start: 0, sign: "" }))) return [piece];
      const words = Intl.Segmenter ? [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(piece)] : [];
      const longer = words.map(({ segment }) => segment).filter((word) => word.length > 1);
      return longer.length > 1 || /^[\u30a1-\u30ff]/.test(piece) ? (longer.length ? longer : [piece]) : pairsOf(piece);
    });
    return divided.flat();
  }

  /** Gives the runs of which any one matches. `isLoose` lets `os.path` ask for `os` or `path`.
   * @type {(words: Words, isLoose: boolean) => Promise<Run[]>} */
  async runsOf(words, isLoose) {
    if (words.anyOf && !words.prefix) return [[await gather(words.anyOf, (word) => this.stemOf(word))]];
    const groups = groupsOf(words.text);
    const parts = groups.flat();
    const asRun = (/** @type {Stem[]} */ stems) => stems.map((stem) => [stem]);
    if (words.prefix && !parts.at(-1).unspaced) {
      const before = gather(parts.slice(0, -1), (part) => this.stemsOf([part]));
      const ends = this.endsOf(words.text).then((own) => gather(own, (word) => this.stemOf(word)));
      const [start, ...last] = await Promise.all([before, ends, this.stemsStarting(parts.at(-1).text)]);
      return [[...asRun(start.flat()), last.flat()]];
    }
    const telling = groups.filter((group) => group.length > 1 || group[0].text.length > 1);
    const isParted = isLoose && !words.phrase && !words.field && telling.length && !parts.every((part) => /^\d+$/.test(part.text));
    const divided = await gather(isParted ? telling : [], async (group) =>
      group[0].unspaced ? (await this.wordsIn(group[0].text)).map(groupsOf) : [[group]],
    );
    const runs = await gather(isParted ? divided.flat() : [groups], async (own) => {
      const [stems, others] = await Promise.all([gather(own, (group) => this.stemsOf(group)), own.length === 1 ? this.respellings(own[0]) : []]);
      return [stems.flat(), ...others].map(asRun);
    });
    return runs.flat().filter((run) => run.length);
  }

  /** @type {(run: Run, takesLinks?: boolean, field?: string) => Promise<Set<number>>} */
  async holdingRun(run, takesLinks = false, field = "") {
    const rows = await gather(run, (stems) => this.rowsOf(stems));
    if (!rows.every((own) => own.length)) return new Set();
    const places = await gather(run, (stems) => this.listsOf(stems));
    const holders = places.map((lists) =>
      union(lists.map(({ pages, postings }) => (takesLinks && run.length === 1 ? pages : pages.filter((page) => !postings.get(page).isLinked)))),
    );
    if (run.length === 1 && !field) return holders[0];
    const pages = [...common(holders)];
    await gather(places.flat(), (list) => list.loadHits(pages));
    const isInField = (/** @type {number[]} */ [lane]) => !field || lane - (lane % 2) === this.store.manifest.lanes[field];
    return new Set(pages.filter((page) => phraseStarts(places.map((lists) => hitsIn(lists, page))).some(isInField)));
  }

  /** The text of links to a page finds it by a plain word, and never excludes it.
   * @type {(words: Words, isLoose?: boolean) => Promise<Set<number>>} */
  async holding(words, isLoose = false) {
    const takesLinks = !words.prefix && !words.phrase && !words.field && words.sign !== "-";
    return union(await gather(await this.runsOf(words, isLoose), (run) => this.holdingRun(run, takesLinks, words.field)));
  }

  /** @param {Words} words */
  async isHeld(words) {
    return (await this.holding({ ...words, sign: "-" })).size > 0;
  }
}
