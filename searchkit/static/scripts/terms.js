/* Breaks a query into terms, and weighs each by its rarity, as search/query/terms.py does. */

import { NAME } from "./lexicon.js";
import { fold, gather, groupsOf, isPlain, lower, pairsOf, sum, withoutLongVowels } from "./words.js";

/** @import { Lexicon } from "./lexicon.js" */
/** @import { List } from "./store.js" */

const { MOST_QUERY_TERMS, STOP_WEIGHT, RESPELLING_WEIGHT, PIECE_WEIGHT, SUBJECT_WEIGHT, AFTER_HOW } = constantsOf("search.query.terms");
const { LEAST_WORDS_OF_A_QUESTION, LEAST_WORDS_OF_A_LETTER, LONGEST_PART_NAME, MOST_COMPLETED_NAMES, RARER_COMPLETION } = constantsOf("search.query.terms");
const { PART_NAME, COMPLETED_NAME } = constantsOf("search.score.signals");
const { MOST_TERMS: LONGEST_NAME } = constantsOf("text.names");

export class Term {
  typed = ""; // empty for a stand-in
  emphasis = 1;
  isStop = false;
  inPhrase = false;
  isLoose = false; // it counts alone, and not only beside the others of its run
  /** @type {List[]} */
  lists = [];
  pages = 0;
  rarity = 0;
  weight = 0;

  /** @param {Stem[]} stems Any of them matches. With none, it is a stop word that is not worth fetching. */
  constructor(stems) {
    this.stems = stems;
  }
}

export class QueryTerms {
  /** @type {Map<string, Term>} */
  known = new Map();
  /** @type {Map<Words, Term[]>} */
  ofWords = new Map();
  /** @type {{parts: Term[], originals: Term[], share: number}[]} */
  standIns = [];
  /** @type {string[]} */
  completions = [];
  /** @type {Map<string, Term>} Words without spaces, each with its first term. */
  unspaced = new Map();
  /** @type {Term[][]} */
  runs = [];
  /** @type {{lists: List[], weight: number}[]} The first is the whole query. */
  names = [];

  /** @param {Lexicon} lexicon @param {Words[]} wanted */
  constructor(lexicon, wanted) {
    this.lexicon = lexicon;
    this.wanted = wanted;
    this.text = wanted.filter((words) => !words.standsFor).map(({ text }) => text).join(" ");
  }

  async weigh() {
    const { lexicon, wanted } = this;
    const typed = wanted.filter((words) => !words.standsFor);
    const needsStopWords = typed.every((words) => lexicon.isStop(words));
    await gather(typed, (words) => this.addTyped(words, !needsStopWords && lexicon.isStop(words)));
    await gather(wanted.filter((words) => words.standsFor), (words) => this.addOther(words));
    this.typed = typed.flatMap((words) => this.ofWords.get(words));
    this.phrases = typed.filter((words) => words.phrase).map((words) => this.ofWords.get(words)).filter((run) => run.length > 1);
    this.isUnfinished = Boolean(typed.at(-1)?.prefix || this.completions.length);
    await gather(this.known.values(), (term) => this.weighTerm(term));
    this.standIns.forEach((standIn) => weighStandIn(standIn));
    this.weighQuestion();
    const held = [...this.known.values()].filter((term) => term.weight);
    const hasContent = this.typed.some((term) => term.pages && !term.isStop);
    for (const term of held) term.weight *= hasContent && term.isStop ? STOP_WEIGHT : 1;
    this.all = held.sort((one, other) => other.weight - one.weight || (String(one.stems) < String(other.stems) ? -1 : 1)).slice(0, MOST_QUERY_TERMS);
    const total = sum(this.all, (term) => term.weight);
    for (const term of held) term.weight /= total;
    this.content = this.all.every((term) => term.isStop) ? this.all : this.all.filter((term) => !term.isStop);
    this.names = await this.findNames();
    return this;
  }

  /** @type {(stems: Stem[], typed?: string) => Term} */
  term(stems, typed = "") {
    const key = stems.join("\n") || ` ${typed}`;
    if (!this.known.has(key)) this.known.set(key, new Term(stems));
    this.known.get(key).typed ||= typed;
    return this.known.get(key);
  }

  /** @param {Words} words @param {boolean} isSkipped */
  async addTyped(words, isSkipped) {
    const groups = groupsOf(words.text);
    const added = await gather(groups, (group) => {
      if (isSkipped) return group.map((part) => this.term([], lower(part.text)));
      return words.prefix && group === groups.at(-1) && !group[0].unspaced ? this.addPrefix(words.text, group) : this.addGroup(words, group);
    });
    const terms = added.flat();
    for (const term of terms) {
      term.inPhrase ||= words.phrase || terms.length > 1;
      term.isLoose ||= !words.phrase;
      term.isStop = (terms.length === 1 || words.phrase) && this.lexicon.stopWords.has(term.typed);
      term.emphasis = words.weight ?? 1;
    }
    this.ofWords.set(words, terms);
    if (words.phrase) this.runs.push(terms);
  }

  /** @param {Words} words @param {Part[]} group */
  async addGroup({ text, phrase }, group) {
    const [{ lexicon }, [{ start, unspaced, text: run }]] = [this, group];
    const [stems, others] = await Promise.all([lexicon.stemsOf(group), lexicon.respellings(group)]);
    const typed = unspaced ? pairsOf(run) : group.map((part) => lower(part.text));
    const terms = stems.map((stem, at) => this.term([stem], typed[at]));
    const sign = text.slice(0, start).match(/(?<![\p{L}\p{N}])(--|__)$/u)?.[0];
    const parts = others.flatMap((other) => this.addStandIn(other, terms, RESPELLING_WEIGHT));
    if (sign) parts.push(...this.addStandIn([lexicon.verbatim(sign + fold(group.map((part) => part.text).join("")))], terms, 1));
    for (const part of parts) part.isLoose = true;
    for (const word of unspaced ? (phrase ? [fold(run)] : await lexicon.wordsIn(run)) : []) {
      const first = terms[Math.min(fold(run).indexOf(word), terms.length - 1)];
      this.unspaced.set(withoutLongVowels(word), first).set(word, first);
    }
    return terms;
  }

  /** @param {string} text @param {Part[]} group */
  async addPrefix(text, group) {
    const [{ lexicon }, last] = [this, group.at(-1).text];
    const leading = group.length > 1 ? await this.addGroup({ text: "", start: 0, sign: "" }, group.slice(0, -1)) : [];
    const own = await lexicon.endsOf(text);
    this.completions = own.length ? own : (await lexicon.expansions(last)).filter(isPlain);
    return [...leading, this.term(await gather([...this.completions, last], (word) => lexicon.stemOf(word)), `${lower(last)}*`)];
  }

  /** @param {Words} words */
  async addOther({ text, prefix, standsFor, anyOf, weight }) {
    const { lexicon } = this;
    const originals = standsFor.flatMap((words) => this.ofWords.get(words));
    if (prefix) this.completions = anyOf.slice(0, -1);
    if (anyOf) {
      const parts = [this.term(await gather(anyOf, (word) => lexicon.stemOf(word)))];
      this.standIns.push({ parts, originals, share: weight });
      this.runs.push(parts);
    } else this.runs.push(this.addStandIn((await gather(groupsOf(text), (group) => lexicon.stemsOf(group))).flat(), originals, weight));
  }

  /** @type {(run: Stem[], originals: Term[], share: number) => Term[]} */
  addStandIn(run, originals, share) {
    const parts = run.map((stem) => this.term([stem]));
    this.standIns.push({ parts, originals, share });
    return parts;
  }

  /** @param {Term} term */
  async weighTerm(term) {
    const count = this.lexicon.store.manifest.pages;
    term.lists = await this.lexicon.listsOf(term.stems);
    const sizes = term.lists.map((list) => list.pages.length);
    const lacking = sizes.reduce((share, size) => share * (1 - size / count), 1);
    term.pages = term.stems.length > 1 ? Math.round(count * (1 - lacking)) : sum(sizes, Number);
    term.rarity = Math.log(1 + (count - term.pages + 0.5) / (term.pages + 0.5));
    term.weight = term.pages && term.typed ? term.rarity * term.emphasis : 0;
  }

  /** Plays down the greetings of a long query, and plays up what it is about. */
  weighQuestion() {
    const { typed, ofWords, lexicon } = this;
    for (const term of new Set(typed)) {
      const before = typed[typed.indexOf(term) - 1];
      const onlyAsks = typed.length > 3 && before?.typed === "how" && AFTER_HOW.includes(term.typed);
      const isFiller = ofWords.size >= LEAST_WORDS_OF_A_QUESTION && lexicon.site.filler.includes(term.typed);
      term.isStop ||= !term.inPhrase && (onlyAsks || isFiller);
      if (ofWords.size >= LEAST_WORDS_OF_A_LETTER && !term.isStop) {
        const isSubject = term.lists.some(({ postings }) => [...postings.values()].some(({ others }) => others > 200));
        term.weight *= Math.sqrt(typed.filter((own) => own === term).length) * (isSubject ? SUBJECT_WEIGHT : 1);
      }
    }
  }

  /** Finds the pages and sections that the query, or a run of it, is the name of. */
  async findNames() {
    const { lexicon, typed } = this;
    const content = typed.filter((term) => !term.isStop).slice(0, MOST_QUERY_TERMS);
    const weightOf = (/** @type {Term[]} */ run) => sum(new Set(run), (term) => term.weight);
    const runs = [{ run: typed, weight: 1 }];
    for (let length = 1; length < Math.min(content.length, LONGEST_PART_NAME + 1); length++) {
      for (let start = 0; start + length <= content.length; start++) {
        const run = content.slice(start, start + length);
        runs.push({ run, weight: (PART_NAME * weightOf(run)) / (weightOf(content) || 1) });
      }
    }
    const completed = await gather(this.completions.slice(0, MOST_COMPLETED_NAMES), async (word, at) => ({
      run: [...typed.slice(0, -1), new Term([await lexicon.stemOf(word)])],
      weight: COMPLETED_NAME / (1 + RARER_COMPLETION * at),
    }));
    const names = [...runs, ...completed].map(({ run, weight }) => ({ key: nameKey(run, lexicon.site.languages), weight }));
    const distinct = names.filter(({ key }, at) => at < runs.length || names.findIndex((other) => String(other.key) === String(key)) === at);
    return gather(distinct, async ({ key, weight }) => ({ lists: await lexicon.listsOf([key], NAME), weight }));
  }
}

/** Its parts weigh a share of what the originals do, however rare they are.
 * @param {QueryTerms["standIns"][0]} standIn */
function weighStandIn({ parts, originals, share }) {
  if (!parts.every((part) => part.pages)) return;
  const rarity = sum(parts, (part) => part.rarity);
  const held = sum(originals, (term) => (term.pages ? term.rarity : 0));
  const isOnlyWay = originals.some((term) => !term.pages && term.stems.length);
  const weight = isOnlyWay ? Math.max(share, RESPELLING_WEIGHT) * rarity + held : share * (held || rarity);
  if (parts.length === 1 && originals.length > 1 && weight >= sum(originals, (term) => term.weight)) {
    for (const term of originals) term.weight = Math.min(term.weight, term.rarity * PIECE_WEIGHT);
  }
  for (const part of parts) if (!part.typed) part.weight = Math.max(part.weight, (weight * part.rarity) / rarity);
}

/** Order and stop words do not count in a name.
 * @type {(run: Term[], languages: Language[]) => Stem} */
const nameKey = (run, languages) =>
  languages.map(({ stopTerms }, at) => {
    const terms = [...new Set(run.flatMap(({ stems, typed }) => (stems.length ? stems.map((stem) => stem[at]) : [typed])))];
    const content = terms.filter((term) => !stopTerms.includes(term));
    return content.length > LONGEST_NAME ? "" : (content.length ? content : terms).sort().join(" ");
  });
