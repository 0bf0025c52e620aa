/* Splits and folds words as the indexer does. Their terms come from the dictionary. */

export const { LEVEL, RESERVED } = constantsOf("text.fields");

const UNSPACED =
  "[\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1100-\u11ff\u1780-\u17d3\u3005-\u3007\u3041-\u309a" +
  "\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u3131-\u318e\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f\u{20000}-\u{3134f}]";
const LETTER = `(?!${UNSPACED})[\\p{L}\\p{N}]`;
const CLINGING = `(?!${UNSPACED})(?:\\p{M}|\u200d|[\xad\u200c\u2060\ufeff])`;
const PART = new RegExp(
  `(${UNSPACED}+)|(?<![\\p{L}\\p{N}_])[A-Za-z]#(?![A-Za-z])|` +
    `${LETTER}(?:${LETTER}|${CLINGING}|(?<=\\p{Nd})\\.(?=\\p{Nd}))*(?:\\+\\+(?![A-Za-z]))?`,
  "gu",
);
const JOINT = /^([-_\u2010\u2011'\u2019]|__)$/;
const EMOJI = /[\u2600-\u27bf\u2b50\u{1f300}-\u{1f3fa}\u{1f400}-\u{1faff}]/gu;
// Marks that writers leave out at will. Those of й, ў and ї make other letters.
const OPTIONAL = /([иу]\u0306|і\u0308)|[\u0300-\u036f\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed\u093c]|\u0640/g;
const PLAIN = new Map([..."ıłøđðħŧςىیکæœþ"].map((letter, at) => [letter, [..."iloddhtσييك", "ae", "oe", "th"][at]]));
for (const zero of [0x660, 0x6f0, 0x966]) {
  for (let digit = 0; digit < 10; digit++) PLAIN.set(String.fromCharCode(zero + digit), String(digit));
}

export const isAscii = (/** @type {string} */ text) => /^[ -~]*$/.test(text);
export const hasLetters = (/** @type {string} */ text) => groupsOf(text).length > 0;
export const isPlain = (/** @type {string} */ text) => /^[\p{L}\p{N}]+$/u.test(text);
export const joined = (/** @type {string} */ text) => fold(text).replace(/[^\p{L}\p{N}]/gu, "");
export const keyOf = (/** @type {Value} */ value) => fold(pathsTo(value).at(-1)).trim().replace(/\s+/g, " ");
// Japanese writes a loanword with or without a last long vowel.
export const withoutLongVowels = (/** @type {string} */ folded) => folded.replace(/(?<=[ァ-ヺー]{3})ー(?![ァ-ヺー])/g, "");
export const isCode = (/** @type {string} */ word) => /^(?=.*\d)(?=.*[a-z])[a-z\d]{5,}$/.test(word);

/** Gives `Shoes` and `Shoes > Running` for the latter. Any other value is its only path.
 * @param {Value} value */
export const pathsTo = (value) => String(value).split(/\s+[>›»]\s+|(?<=\p{L})>(?=\p{L})/u).map((_, at, levels) => levels.slice(0, at + 1).join(LEVEL));

/** @param {string} name */
export function labelOfField(name) {
  const words = (RESERVED.includes(name.replace(/_1$/, "")) ? name.replace(/_1$/, "") : name).replaceAll("_", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** @param {string} text */
export function lower(text) {
  const visible = text.replace(/[\u2019\u02bc]/g, "'").replace(/\xad|\u200c|\u200d|\u2060|\ufeff/g, "");
  return visible.normalize("NFKC").toLowerCase().replaceAll("ß", "ss").replaceAll("ς", "σ").replaceAll("i\u0307", "i");
}

/** @param {string} text */
export function fold(text) {
  if (isAscii(text)) return text.toLowerCase();
  const bare = lower(text).normalize("NFD").replace(OPTIONAL, "$1").normalize("NFC");
  return [...bare].map((letter) => PLAIN.get(letter) ?? letter).join("");
}

/** Gives the compounds of a text, each with its parts: `os.path_name` has two, and three.
 * @param {string} text */
export function compounds(text) {
  /** @type {Part[][]} */
  const groups = [];
  for (const { 0: own, 1: run, index: start } of text.matchAll(PART)) {
    const part = { text: own, start, end: start + own.length, unspaced: Boolean(run) };
    const before = groups.at(-1)?.at(-1);
    const joint = before ? text.slice(before.end, start) : "";
    if (/^['\u2019]s$/i.test(joint + own)) continue; // a possessive is a word ending
    if (JOINT.test(joint) && !part.unspaced && !before.unspaced) groups.at(-1).push(part);
    else groups.push([part]);
  }
  return groups;
}

/** @type {(text: string) => Part[][]} */
export const emojiIn = (text) =>
  [...text.matchAll(EMOJI)].map(({ 0: own, index: start }) => [{ text: own, start, end: start + own.length, unspaced: false }]);

/** @param {string} text */
export function groupsOf(text) {
  const groups = compounds(text);
  return groups.length ? groups : emojiIn(text).slice(0, 1);
}

/** Gives `File` and `Reader` for `FileReader`, and a word with no humps whole.
 * @param {string} text */
export function humps(text) {
  const pattern = isAscii(text) ? /\d+(?:\.\d+)*|[A-Z]{2,}s(?![a-z])|[A-Z]+(?=[A-Z][a-z])|[A-Z]+[a-z]*|[a-z]+/g : /\d[\d.]*|\D+/g;
  const found = text.match(pattern) ?? [];
  return found.length > 1 ? found : [text];
}

/** Text without spaces is indexed as each two letters that follow one another.
 * @param {string} run */
export function pairsOf(run) {
  const letters = [...fold(run)];
  return letters.length > 1 ? letters.slice(1).map((letter, at) => letters[at] + letter) : letters;
}

/** @type {(word: string, text: string, mayGoOn: boolean) => boolean} */
export function standsIn(word, text, mayGoOn) {
  for (let at = word ? text.indexOf(word) : -1; at >= 0; at = text.indexOf(word, at + word.length)) {
    if (!isPlain(text[at - 1] ?? "") && (mayGoOn || !isPlain(text[at + word.length] ?? ""))) return true;
  }
  return false;
}

/** @type {<T>(items: Iterable<T>, of: (item: T) => number) => number} */
export const sum = (items, of) => [...items].reduce((total, item) => total + of(item), 0);

/** @type {<T, R>(items: Iterable<T>, make: (item: T, at: number) => R) => Promise<Awaited<R>[]>} */
export const gather = (items, make) => Promise.all([...items].map(make));

/** Undoes the `%` escapes of an address. Unlike `decodeURI`, it takes those that are no UTF-8.
 * @param {string} address */
export const unescaped = (address) => address.replace(/(%[0-9a-f]{2})+/gi, (escaped) => new URLSearchParams(`a=${escaped}`).get("a"));
