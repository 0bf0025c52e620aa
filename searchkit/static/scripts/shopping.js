/* Reads the prices and the sizes in a query, as search/query/prices.py and sizes.py do. */

import { union } from "./lexicon.js";
import { gather } from "./words.js";

/** @import { Lexicon } from "./lexicon.js" */

const { WISHES } = constantsOf("search.query.prices");
const { UNITS, MEASURE, SIZE, WORD: SIZE_WORD } = constantsOf("text.measures");
const { PHRASE_WEIGHT, UNIT_WEIGHT, SPELLINGS_TRIED, LENGTHS } = constantsOf("search.query.sizes");

/** Gives the text with spaces in the place of words such as `under 50`, unless the site has them. A choice overrules them.
 * @type {(lexicon: Lexicon, typed: string, options: {sort?: string, filters?: string[]}) => Promise<[string, Wish[]]>} */
export async function wishesIn(lexicon, typed, options) {
  let text = typed;
  const wishes = [];
  for (const [pattern, limit, sort] of lexicon.store.manifest.fields.price?.isNumber ? WISHES : []) {
    const found = text.match(new RegExp(pattern, "i"));
    const isQuoted = found && text.slice(0, found.index).match(/(?<!\d)["“”]/g)?.length % 2;
    if (!found || isQuoted || (await lexicon.isHeld({ text: found[0], start: 0, sign: "", phrase: true }))) continue;
    const amounts = found.slice(1).map((amount) => parseFloat(amount.replace(/[.,](?=\d{3}(?!\d))/g, "").replace(",", ".")));
    const isOverruled = sort ? options.sort !== "rate" && options.sort !== sort : options.filters.some((choice) => choice.startsWith("price:"));
    if (!isOverruled) wishes.push({ text: found[0], filter: limit.replaceAll("{}", () => amounts.shift()), sort });
    text = text.slice(0, found.index) + " ".repeat(found[0].length) + text.slice(found.index + found[0].length);
  }
  return [text, wishes];
}

/** @param {string} number */
function decimalOf(number) {
  const [below, above, whole = 0] = number.split(/[-/ ]/).map(Number).reverse();
  return number.includes("/") ? Math.floor(1000 * (whole + above / below)) / 1000 : Number(number);
}

/** Gives the other ways to write a run of words that is a size, each with its weight.
 * @type {(lexicon: Lexicon, run: Words[]) => Promise<[string, number][]>} */
export async function otherSizes(lexicon, run) {
  const size = run.map(({ text }) => text).join(" ").toLowerCase();
  if (!new RegExp(`^(?:${SIZE})$`).test(size)) return [];
  const found = [...size.matchAll(new RegExp(MEASURE, "g"))];
  const namesOf = (/** @type {string} */ unit) => /** @type {string[][]} */ (UNITS).find((names) => names.includes(unit)) ?? [""];
  const words = found.filter(([, number, unit]) => unit || number.includes("/")).map(([, number, unit]) => decimalOf(number) + namesOf(unit)[0]);
  if (found.length > 1) words.push(found.map(([, number]) => decimalOf(number)).join("x"));
  const [numbers, names] = [found.map(([, number]) => number), namesOf(found[0][2]).filter((name) => /^[a-z]/.test(name)).slice(0, SPELLINGS_TRIED)];
  const between = ["", ...(names.length ? names : LENGTHS)].map((name) => numbers.join(` ${name} x `));
  const phrases = found.length > 1 ? between : names.map((name) => `${numbers[0]} ${name}`);
  /** @type {[string, number][]} */
  const others = [];
  for (const word of run[0].sign ? words.slice(-1) : words) others.push([word, 1]);
  for (const phrase of words.length ? phrases : []) others.push([phrase, PHRASE_WEIGHT]);
  const areHeld = await gather(others, ([text]) => text !== size.replaceAll(".", "") && lexicon.isHeld({ text, start: 0, sign: "", phrase: true }));
  return others.filter((_, at) => areHeld[at]);
}

/** Gives, for each size among a query's words, the pages that have just that one.
 * @type {(lexicon: Lexicon, words: Words[]) => Promise<Set<number>[]>} */
export function ofSizes(lexicon, words) {
  const sizes = words.filter(({ text }) => new RegExp(`^${SIZE_WORD}$`).test(text));
  return gather(sizes, async ({ text }) => union((await lexicon.listsOf([await lexicon.stemOf(text)])).map(({ pages }) => pages)));
}

/** A unit tells little by itself. A mark is no word, so `2"` would find any 2.
 * @param {Words} typed */
export function spellOut(typed) {
  if (!/^\d/.test(typed.text)) typed.weight = UNIT_WEIGHT;
  typed.text = typed.text.replace(/"$/, "in").replace(/['’]$/, "ft");
}
