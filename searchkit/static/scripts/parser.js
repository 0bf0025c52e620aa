/* Parses a query into a tree, as search/query/parser.py does. Invalid syntax is text. */

import { compounds, hasLetters } from "./words.js";

/** @typedef {{kind: string, sign?: string, node?: Branch, field?: string}} Token */
/** @typedef {[sign: string, node: Branch]} Operand */

const [LONGEST_QUERY, MOST_WORDS, DEEPEST] = [1_000, 64, 32];
const { OPERATORS } = constantsOf("search.query.parser");
const { FIELDS: TEXT_FIELDS, FILTERS } = constantsOf("search.query.tree");

export class QueryError extends Error {
  name = "QueryError";

  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @type {(node: Branch) => node is Clause} */
export const isClause = (node) => "required" in node;
/** @type {(node: Branch) => node is Words} */
export const isWords = (node) => "text" in node;
/** @type {(node: Branch) => (Words | Filter)[]} */
export const wantedLeaves = (node) => (isClause(node) ? [...node.required, ...node.optional].flatMap(wantedLeaves) : [node]);
/** @type {(node: Branch) => (Words | Filter)[]} */
export const leavesOf = (node) => (isClause(node) ? [...node.required, ...node.optional, ...node.forbidden].flatMap(leavesOf) : [node]);
/** @type {(clause: Clause) => Words[]} */
const optionalWords = (clause) => clause.optional.flatMap((node) => (isClause(node) ? optionalWords(node) : [node].filter(isWords)));
const onlyFilters = (/** @type {Branch} */ node) => !leavesOf(node).some(isWords);

/** Gives each AND, OR and NOT with its neighbours, if the query has no other syntax.
 * @param {string} text */
export function aroundOperators(text) {
  const words = /["“”()]|(^| )[-+][\p{L}\p{N}_]/u.test(text) ? [] : text.slice(0, LONGEST_QUERY).trim().split(/\s+/);
  return words.flatMap((word, at) => (OPERATORS.includes(word) ? [words.slice(Math.max(at - 1, 0), at + 2).join(" ")] : []));
}

/** Each word gets a sign: `-` if it is forbidden, and `+` if it is required, alone or with others.
 * @type {(text: string, mode: string, manifest: Manifest, hasOperators: boolean) => Clause} */
export function parse(text, mode, manifest, hasOperators) {
  if (text.length > LONGEST_QUERY) throw new QueryError("limit", `The query is too long; keep it within ${LONGEST_QUERY} characters.`);
  const plain = text.replace(/[“”„‟«»＂]/g, '"').replace(/\p{Cc}|\p{Cs}/gu, " ");
  if (compounds(plain).flat().length > MOST_WORDS) throw new QueryError("limit", `The query is too long; keep it within ${MOST_WORDS} words.`);
  const whole = hasLetters(plain) ? [{ kind: "", sign: "+", node: { text: plain.trim(), start: 0, sign: "", phrase: true } }] : [];
  const tokens = mode === "phrase" ? whole : balanced(tokensOf(plain, manifest));
  if (hasOperators) markOperators(tokens, mode);
  const clause = new Parser(tokens, mode).sequence("", 0);
  const [wanted, optional] = [wantedLeaves(clause), optionalWords(clause)];
  if (leavesOf(clause).length && !wanted.length) {
    if (tokens.some(({ kind }) => kind === "NOT")) return parse(text, mode, manifest, false); // as in NOT NULL
    throw new QueryError("only_forbidden", "The query only forbids; add a word to look for.");
  }
  for (const words of leavesOf(clause).filter(isWords)) words.sign = optional.includes(words) ? "" : wanted.includes(words) ? "+" : "-";
  return clause;
}

/** @type {(text: string, manifest: Manifest) => Token[]} */
function tokensOf(text, { fields, shortestPrefix }) {
  const filters = [...FILTERS, ...Object.keys(fields).filter((name) => name !== "date")];
  const token = /([+-](?=[\p{L}\p{N}_"(]))?(?:([^\s:"()]+):(?=[^\s:)]))?/uy;
  // A number may have an inch mark.
  const pattern = /"([^"]*)"|(\()|((?:AND|OR|NOT)(?=\()|[^\s"]*?\)(?=(?:AND|OR|NOT)\b)|(?:[^\s"]|(?<=\d)"(?![^\sx"]+ ))+)/y;
  /** @type {Token[]} */
  const tokens = [];
  for (let start = 0, end; start < text.length; start = end) {
    token.lastIndex = start;
    const { 1: sign = "", 2: label = "" } = token.exec(text);
    const name = [...TEXT_FIELDS, ...filters].includes(label.toLowerCase()) ? label.toLowerCase() : "";
    pattern.lastIndex = name ? token.lastIndex : start + sign.length;
    const [found, phrase = "", opening, closed = ""] = pattern.exec(text) ?? [];
    end = found ? pattern.lastIndex : Math.max(token.lastIndex, start + 1);
    const closings = Math.max(Math.min(closed.match(/\)*$/)[0].length, closed.split(")").length - closed.split("(").length), 0);
    const word = closed.slice(0, closed.length - closings);
    const [typed, field] = [word || phrase.trim(), TEXT_FIELDS.includes(name) ? name : ""];
    if (opening) tokens.push({ kind: "(", sign, field });
    else if (name && !field && typed) tokens.push({ kind: "", sign, node: { name, value: typed } });
    else if (hasLetters(typed)) tokens.push({ kind: "", sign, node: withPrefix({ text: typed, start, sign: "", phrase: !word, field }, shortestPrefix) });
    tokens.push(...Array.from({ length: closings }, () => ({ kind: ")" })));
  }
  return tokens;
}

/** @type {(words: Words, shortest: number) => Words} */
function withPrefix(words, shortest) {
  const fixed = !words.phrase && words.text.match(/^([^*].*[\p{L}\p{N}][._-]*|[\p{L}\p{N}])\*+$/u)?.[1];
  if (!fixed) return words;
  if (fixed.length < shortest) throw new QueryError("short_prefix", `The prefix in ${words.text} is too short; give at least ${shortest} letters before the *.`);
  return { ...words, text: fixed, prefix: true };
}

/** Drops the brackets that have no partner, or nothing between them.
 * @param {Token[]} tokens */
function balanced(tokens) {
  const [kept, open] = /** @type {Token[][]} */ ([[], []]);
  for (const token of tokens) {
    const partner = token.kind === ")" && open.pop();
    if (token.kind === "(") open.push(token);
    if (partner && partner === kept.at(-1)) kept.pop();
    else if (partner || token.kind !== ")") kept.push(token);
  }
  return kept.filter((token) => !open.includes(token));
}

/** AND, OR and NOT are operators only where they have their operands.
 * @type {(tokens: Token[], mode: string) => void} */
function markOperators(tokens, mode) {
  tokens.forEach(({ sign, node }, at) => {
    if (sign || !node || !isWords(node) || node.phrase || node.field || node.prefix) return;
    const name = mode === "all" && /^(and|or)$/i.test(node.text) ? node.text.toUpperCase() : node.text;
    const hasRight = at + 1 < tokens.length && tokens[at + 1].kind !== ")";
    const hasLeft = at > 0 && ["", ")"].includes(tokens[at - 1].kind);
    if (OPERATORS.includes(name) && hasRight && (hasLeft || name === "NOT")) tokens[at] = { kind: name };
  });
}

/** @type {(clause: Clause) => Branch} */
function simplest(clause) {
  const wanted = [...clause.required, ...clause.optional];
  return wanted.length === 1 && !clause.forbidden.length ? wanted[0] : clause;
}

/** @type {(operands: Operand[]) => Branch} */
function conjoined(operands) {
  const signed = (/** @type {boolean} */ isForbidden) => operands.filter(([sign]) => (sign === "-") === isForbidden).map(([, node]) => node);
  return simplest({ required: signed(false), optional: [], forbidden: signed(true) });
}

class Parser {
  /** @param {Token[]} tokens @param {string} mode */
  constructor(tokens, mode) {
    /** @type {Token[]} The next is the last. */
    this.tokens = [...tokens, { kind: ")" }].reverse();
    this.mode = mode;
  }

  /** Parses operands up to a closing bracket. Their signs hold for the whole sequence.
   * @type {(field: string, depth: number) => Clause} */
  sequence(field, depth) {
    if (depth > DEEPEST) throw new QueryError("limit", `The query is too deeply nested; keep it within ${DEEPEST} brackets.`);
    /** @type {Clause} */
    const clause = { required: [], optional: [], forbidden: [] };
    while (this.tokens.at(-1).kind !== ")") {
      const branches = [this.conjunction(field, depth)];
      while (this.tokens.at(-1).kind === "OR" && this.tokens.pop()) branches.push(this.conjunction(field, depth));
      if (branches.length > 1) {
        this.place(clause, "", { required: [], optional: branches.map(conjoined), forbidden: [] });
        continue;
      }
      const wanted = branches[0].filter(([sign]) => sign !== "-");
      clause.forbidden.push(...branches[0].filter(([sign]) => sign === "-").map(([, node]) => node));
      if (wanted.length === 1 || this.mode === "all") wanted.forEach(([sign, node]) => this.place(clause, sign, node));
      else if (wanted.length) this.place(clause, wanted.some(([sign]) => sign) ? "+" : "", conjoined(wanted));
    }
    this.tokens.pop();
    return clause;
  }

  /** @type {(clause: Clause, sign: string, node: Branch) => void} */
  place(clause, sign, node) {
    const isNeeded = sign || this.mode === "all" || onlyFilters(node) || !wantedLeaves(node).length;
    (isNeeded ? clause.required : clause.optional).push(node);
  }

  /** @type {(field: string, depth: number) => Operand[]} */
  conjunction(field, depth) {
    const operands = [this.operand(field, depth)];
    for (;;) {
      const { kind, sign, node } = this.tokens.at(-1);
      const adjoins = !sign && (kind === "(" || (!kind && isWords(node))) && !onlyFilters(operands.at(-1)[1]);
      if (kind === "AND") this.tokens.pop();
      else if (kind !== "NOT" && !(this.mode === "all" && adjoins)) return operands;
      operands.push(this.operand(field, depth));
    }
  }

  /** @type {(field: string, depth: number) => Operand} */
  operand(field, depth) {
    let isNegated = false;
    while (this.tokens.at(-1).kind === "NOT" && this.tokens.pop()) isNegated = !isNegated;
    const token = this.tokens.pop();
    const node = token.node ?? simplest(this.sequence(token.field || field, depth + 1));
    if (isWords(node)) node.field ||= field;
    return [isNegated ? (token.sign === "-" ? "+" : "-") : token.sign, node];
  }
}
