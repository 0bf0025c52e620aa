/* Chooses a result's section, cuts its excerpt, and marks the query's words. */

import { cardOf } from "./cards.js";
import { BEST_PASSAGES, TITLE_WORTH } from "./reading.js";
import { compounds, emojiIn, fold, humps, standsIn, sum } from "./words.js";

/** @import { Reading } from "./reading.js" */
/** @import { QueryTerms, Term } from "./terms.js" */
/** @typedef {{start: number, end: number, term: Term}} Mark */
/** @typedef {{kind: string, text: string}} Block */

const { length: LENGTH, lead: LEAD, fragment: FRAGMENT, least_prose: LEAST_PROSE } = constantsOf("search.excerpt.presenting:ExcerptRules");
const { most_blocks: MOST_BLOCKS, opening_blocks: OPENING_BLOCKS, under_heading: UNDER_HEADING } = constantsOf("search.excerpt.presenting:ExcerptRules");
const { CANDIDATES, LEAST_CANDIDATE_SHARE, IN_HEADING, NAMED_AS_TYPED, NAMED_BY_TERMS } = constantsOf("search.excerpt.sections");
const { kind_worth: KIND_WORTH, least_share: LEAST_SHARE, in_order: BLOCK_IN_ORDER, quoted: BLOCK_QUOTED } = constantsOf("search.excerpt.sections:BlockRules");
const { in_title: IN_SECTION_TITLE, in_passage: IN_PASSAGE, around: AROUND, half_around: HALF_AROUND } = constantsOf("search.excerpt.sections:BlockRules");
const isHeading = (/** @type {Block} */ block) => /\d/.test(block.kind);
const weightOf = (/** @type {Iterable<Term>} */ terms) => sum(new Set(terms), (term) => term.weight);

class Highlighter {
  /** @type {Map<string, Term>} */
  known = new Map();

  /** @param {QueryTerms} query @param {string} stemmer */
  constructor(query, stemmer) {
    this.query = query;
    this.language = query.lexicon.site.languages.findIndex(({ name }) => name === stemmer);
    this.terms = query.all.filter((term) => query.content.includes(term) || term.inPhrase);
  }

  /** @param {string} text */
  termOf(text) {
    const [word, { language, known }] = [fold(text), this];
    const fits = (/** @type {Stem} */ stem) => this.query.lexicon.isForm(word, stem[language].replace(/^(--|__)/, ""), language);
    if (!known.has(word)) known.set(word, this.terms.find(({ stems }) => stems.some(fits)));
    return known.get(word);
  }

  /** @type {(part: Part) => Mark[]} */
  inPart({ text, start, end, unspaced }) {
    if (unspaced) {
      const folded = fold(text).length === text.length ? fold(text) : text;
      const words = [...this.query.unspaced.keys()].sort((one, other) => other.length - one.length);
      const found = words.length ? [...folded.matchAll(new RegExp(words.join("|"), "g"))] : [];
      return found.map(({ 0: word, index }) => ({ start: start + index, end: start + index + word.length, term: this.query.unspaced.get(word) }));
    }
    if (this.termOf(text)) return [{ start, end, term: this.termOf(text) }];
    let at = 0;
    return humps(text).flatMap((hump) => {
      at = text.indexOf(hump, at) + hump.length;
      return this.termOf(hump) ? [{ start: start + at - hump.length, end: start + at, term: this.termOf(hump) }] : [];
    });
  }

  /** Words that count only side by side, and stop words, are not marked where they stand alone.
   * @type {(text: string) => Mark[]} */
  marks(text) {
    const { runs, content, unspaced } = this.query;
    const marks = [...compounds(text), ...emojiIn(text)].flatMap((group) => {
      const whole = group.length > 1 && this.termOf(group.map((part) => part.text).join(""));
      return whole ? [{ start: group[0].start, end: group.at(-1).end, term: whole }] : group.flatMap((part) => this.inPart(part));
    }).sort((one, other) => one.start - other.start);
    const touches = (/** @type {number} */ at) => marks[at + 1]?.start - marks[at]?.end <= 2;
    const standsAlone = (/** @type {Term} */ term) =>
      content.includes(term) && (term.isLoose || unspaced.size > 0 || runs.some((run) => run.length === 1 && run[0] === term));
    return marks.filter(({ term }, at) => standsAlone(term) || touches(at - 1) || touches(at));
  }

  /** @param {string} text */
  termsIn(text) {
    return this.marks(text).map(({ term }) => term).filter((term) => this.query.content.includes(term));
  }

  /** The marks of an answer count characters, where a string's own indexes count UTF-16 units.
   * @param {string} text */
  ranges(text) {
    return this.marks(text).map(({ start, end }) => [start, end].map((at) => [...text.slice(0, at)].length));
  }
}

/** @type {(passage: Passage) => Block[]} */
const blocksOf = ([, start, , , kinds, ...texts]) => texts.map((text, at) => ({ kind: start === "c" ? "+" : kinds[at], text: text.replace(/\s+/g, " ") }));

/** Gives the place of the passage and of its block that answer best; nothing if none has a word.
 * @type {(reading: Reading, highlighter: Highlighter) => number[]} */
function bestBlock(reading, highlighter) {
  const { page, query, titled, asksForAspect } = reading;
  const worthOf = (/** @type {Term[]} */ terms) => sum(new Set(terms), (term) => term.weight * (asksForAspect && titled.has(term) ? TITLE_WORTH : 1));
  const [count, least] = asksForAspect ? [CANDIDATES, LEAST_CANDIDATE_SHARE] : [BEST_PASSAGES, LEAST_SHARE];
  const passages = reading.best(asksForAspect).slice(0, count).filter(({ worth }, _, [top]) => worth >= least * top.worth);
  /** @type {number[]} */
  let best = null;
  let most = 0;
  for (const { at, start, end } of passages.sort((one, other) => one.at - other.at)) {
    const passage = page.passages[at];
    const headed = highlighter.termsIn(passage[3]).filter((term) => !asksForAspect || !titled.has(term));
    const isNamed = reading.named.some((position) => start <= position && position < end);
    if (asksForAspect && headed.length && IN_HEADING * weightOf(headed) > most) {
      const opening = page.passages.findIndex((other) => other[2] === passage[2]);
      [best, most] = [[opening, 0], IN_HEADING * weightOf(headed) + 1];
    }
    const blocks = blocksOf(passage).map((block) => ({ ...block, terms: highlighter.termsIn(block.text) }));
    const above = !passage[3] && !asksForAspect && isHeading(blocks[0]) ? blocks[0].terms : headed;
    const holding = blocks.filter(({ terms }) => terms.length).length;
    const inPassage = worthOf([...above, ...blocks.flatMap(({ terms }) => terms)]);
    const around = IN_SECTION_TITLE * weightOf(above) + IN_PASSAGE * inPassage + (AROUND * holding) / (holding + HALF_AROUND);
    blocks.forEach(({ kind, text, terms }, block) => {
      const isLiteral = standsIn(query.text.toLowerCase(), text.toLowerCase(), query.isUnfinished);
      const names = isNamed && /[\dtr]/.test(kind) && (isLiteral || (!block && reading.named.includes(start)));
      const gain = query.typed.length > 1 && isLiteral ? (query.phrases.length ? BLOCK_QUOTED : BLOCK_IN_ORDER) : 0;
      const naming = names && standsIn(query.text, `${text} ${passage[2]}`, false) ? NAMED_AS_TYPED : NAMED_BY_TERMS;
      const score = (worthOf(terms) + gain) * (KIND_WORTH[kind] ?? 1) + around + (names ? naming : 0);
      if (terms.length && score > most + 1e-6) [best, most] = [[at, block], score];
    });
  }
  return best;
}

/** A passage that meaning chose is shown from a block with the words asked, or else from its section's start.
 * @type {(reading: Reading, highlighter: Highlighter) => number[]} */
function chosenBlock({ page: { passages }, chosen, titled }, highlighter) {
  const asked = (/** @type {string} */ text) => weightOf(highlighter.termsIn(text).filter((term) => !titled.has(term)));
  const [, , anchor, title] = passages[chosen];
  const worths = blocksOf(passages[chosen]).map(({ text }) => asked(text));
  if (worths.some(Boolean) && !asked(title)) return [chosen, worths.indexOf(Math.max(...worths))];
  return [title ? passages.findIndex((other) => other[2] === anchor) : chosen, 0];
}

/** @type {(blocks: Block[]) => Block[]} */
function fromProse(blocks) {
  const prose = blocks.findIndex((block) => block.text.length >= LEAST_PROSE && !/[\da]/.test(block.kind));
  const first = prose >= 0 ? prose : blocks.findIndex((block) => !isHeading(block));
  return first >= 0 ? blocks.slice(first) : [];
}

/** @type {(title: string, text: string) => boolean} */
const repeats = (title, text) => title.toLowerCase().includes(text.toLowerCase());

/** Takes the first blocks for headings, whatever their markup, while they repeat the title.
 * @type {(title: string, blocks: Block[]) => Block[]} */
function asHeadings(title, blocks) {
  const end = blocks.findIndex((block) => !isHeading(block) && !repeats(title, block.text));
  return blocks.map((block, at) => (at < end || end < 0 ? { ...block, kind: "1" } : block));
}

/** Gives what stands for a page whose text says nothing more of the query.
 * @type {(page: Page) => Block[]} */
function summaryOf({ title, description, passages }) {
  if (!repeats(title, description)) return [{ kind: "p", text: description }];
  return fromProse(asHeadings(title, passages.flatMap(blocksOf).filter(({ text }) => text).slice(0, OPENING_BLOCKS)));
}

/** @type {(text: string, start: number, length: number) => string} */
function cut(text, start, length) {
  const before = start && !/([.?!] |。)$/.test(text.slice(0, start)) ? "… " : "";
  const space = text.lastIndexOf(" ", start + length);
  const end = text.length - start <= length ? text.length : space > start + 0.7 * length ? space : start + length;
  const shown = text.slice(start, end).replace(/^\p{Cs}|\p{Cs}$/gu, "");
  return before + (end < text.length ? `${shown.replace(/[ ·]+$/, "")} …` : shown);
}

/** Gives where to begin, so as to show the most of the query and to open a sentence.
 * @type {(text: string, marks: Mark[], lead: number) => number} */
function startIn(text, marks, lead) {
  const worths = marks.map(({ start }, at) => weightOf(marks.slice(at, at + 20).filter(({ end }) => end - start <= LENGTH - LEAD).map(({ term }) => term)));
  const best = marks[worths.indexOf(Math.max(...worths))]?.start ?? 0;
  if (best <= lead) return 0;
  const before = text.slice(best - lead, best);
  const clause = [...before.matchAll(/(?<!\.\w)[.?!;:] |。/g)].at(-1);
  return best - lead + (clause ? clause.index + clause[0].length : before.indexOf(" ") + 1 || lead / 2);
}

/** @type {(highlighter: Highlighter, blocks: Block[], length?: number) => string} */
function excerptOf(highlighter, [first, ...following], length = LENGTH) {
  let text = first?.text ?? "";
  const start = text.length > length ? startIn(text, highlighter.marks(text), Math.min(LEAD, length / 2)) : 0;
  for (const block of following.slice(0, MOST_BLOCKS - 1)) {
    if (text.length - start >= length || /[\dr]/.test(block.kind)) break;
    text += (block.kind === "+" || /[.:!?;,。]$/.test(text) ? " " : " · ") + block.text;
  }
  return cut(text, start, length);
}

/** @param {Reading} reading */
export function present(reading) {
  const { page, query } = reading;
  const highlighter = new Highlighter(query, page.stemmer);
  const best = (reading.chosen === null ? bestBlock : chosenBlock)(reading, highlighter);
  const [, , anchor, title] = best ? page.passages[best[0]] : [];
  let blocks = asHeadings(page.title, page.passages.slice(best?.[0]).flatMap(blocksOf).slice(best?.[1]).filter(({ text }) => text));
  if (best && blocks.length && isHeading(blocks[0])) {
    // The result shows that already, as its title or its section.
    const under = blocks.slice(Math.max(blocks.findIndex((block) => !isHeading(block)), 0));
    const end = under.findIndex(isHeading);
    blocks = end === 0 ? blocks.slice(0, 1) : fromProse(under.slice(0, Math.min(end < 0 ? UNDER_HEADING : end, UNDER_HEADING)));
  }
  let snippet = best ? excerptOf(highlighter, blocks) : "";
  if (repeats(page.title, snippet) || repeats(title ?? "", snippet)) snippet = excerptOf(highlighter, (blocks = summaryOf(page)));
  // A word that stands far from the others in the section gets a fragment of its own.
  const shown = highlighter.termsIn(`${snippet} ${page.title} ${title ?? ""}`);
  const missing = best && query.content.find((term) => term.typed && reading.first.has(term) && !shown.includes(term));
  const section = missing ? page.passages.filter((passage) => passage[2] === anchor).flatMap(blocksOf) : [];
  const { text = "" } = section.find((block) => highlighter.termsIn(block.text).includes(missing)) ?? {};
  if (text) {
    const start = startIn(text, highlighter.marks(text).filter(({ term }) => term === missing), FRAGMENT / 2);
    snippet = `${excerptOf(highlighter, blocks, LENGTH - FRAGMENT).replace(/ …$/, "")} … ${cut(text, start, FRAGMENT).replace(/^… /, "")}`;
  }
  const marks = { title: highlighter.ranges(page.title), snippet: highlighter.ranges(snippet), section: highlighter.ranges(title ?? "") };
  const [card, onCard] = !snippet || snippet === page.title ? cardOf(page, (value) => highlighter.ranges(value)) : [];
  if (card) [snippet, marks.snippet] = [card, onCard];
  return { snippet, marks, section: title ? { title, anchor } : null };
}
