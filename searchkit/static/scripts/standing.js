/* Gives the shares of its score that a page loses for its kind or its date, as search/score/standing.py does. */

import { KIND, SERVES, union } from "./lexicon.js";
import { gather, groupsOf, joined } from "./words.js";

/** @import { Lexicon } from "./lexicon.js" */
/** @import { Ranking } from "./ranking.js" */

const { FOR, WITH, BEFORE_IN, TRAILING, ACCESSORIES, SIGNS, CODE: MODEL_CODE } = constantsOf("text.products");
const { MOST_WORDS: MOST_WORDS_OF_A_KIND } = constantsOf("search.query.kinds");
const { ACCESSORY, OTHER_KIND, KIND_OF_ANOTHER_WORD, PAST_EVENT, JUST_PAST, AGE, OTHER_YEAR } = constantsOf("search.score.standing");
const { STEPS, FIRST_DAYS, GROWTH, DAY, YEAR, LATER_EVENT, DOUBLINGS } = constantsOf("search.score.standing");
const { LEAST_SCORE, LEAST_TITLE, LEAST_COVERAGE: LEAST_HELD, LEAST_STEPS, LEAD: RIVALS_LEAD } = constantsOf("search.score.recency");

/** Gives which of a query's words says what kind of product is wanted; -1 if none does.
 * @param {string[]} words */
function placeOfKind(words) {
  const endsName = (/** @type {string} */ word, /** @type {number} */ at) =>
    at > 0 && ([...FOR, ...WITH].includes(word) || /[,:;]$/.test(words[at - 1]) || (word === "in" && !/\d$/.test(words[at - 1]) && !BEFORE_IN.includes(words[at - 1])));
  const end = words.some(endsName) ? words.findIndex(endsName) : words.length;
  const isForIt = words.slice(end).some((word) => FOR.includes(word)) && !/^[-–]$/.test(words.at(-2));
  if (words.length && !isForIt && new RegExp(`^${MODEL_CODE}$`).test(words.at(-1))) return words.length - 1;
  const bare = words.slice(0, end).map((word) => word.replace(new RegExp(`^[${SIGNS}]+|['’]s$|[${SIGNS}]+$`, "g"), ""));
  return words.length > MOST_WORDS_OF_A_KIND ? -1 : bare.findLastIndex((word) => /^(\D.*-)?\p{L}+$/u.test(word) && !TRAILING.includes(word));
}

/** Gives the products that are the thing that a query asks for, or that serve it. Null if it asks for none.
 * @type {(lexicon: Lexicon, wanted: Words[]) => Promise<Kinds>} */
export async function kindsIn(lexicon, wanted) {
  const { products } = await lexicon.ready();
  const typed = wanted.filter(({ standsFor }) => !standsFor).flatMap((words) => words.text.toLowerCase().split(/\s+/).map((text) => ({ words, text })));
  const head = products && typed[placeOfKind(typed.map(({ text }) => text))];
  if (!head || head.words.prefix) return null;
  const marked = async (/** @type {string[]} */ texts, /** @type {string} */ mark) => {
    const forms = texts.flatMap((text) => [groupsOf(text).flat().at(-1)?.text, joined(text)]).filter(Boolean);
    return union((await lexicon.listsOf(await gather(forms, (form) => lexicon.stemOf(form)), mark)).map(({ pages }) => pages));
  };
  const standIns = wanted.filter(({ standsFor }) => standsFor?.at(-1) === head.words);
  const asked = [head.text, ...standIns.flatMap(({ anyOf, text }) => anyOf ?? text.split(" ").slice(-1))];
  const others = typed.slice(0, MOST_WORDS_OF_A_KIND).filter(({ words }) => !lexicon.isStop(words)).map(({ text }) => text);
  const isAccessory = [head.text, head.text.replace(/s$/, "")].some((word) => ACCESSORIES.includes(word));
  const [things, named, served] = await Promise.all([marked(asked, KIND), marked([...asked, ...others], KIND), marked(isAccessory ? [] : asked, SERVES)]);
  const isProduct = (/** @type {number} */ page) => products[page] === "1";
  return { things, named, isProduct, isAccessory: (page) => served.has(page) && !named.has(page) };
}

/** @type {(kinds: Kinds, page: number) => number} */
export function keptForKind(kinds, page) {
  if (!kinds) return 1;
  const isOther = kinds.things.size > 0 && kinds.isProduct(page) && !kinds.things.has(page);
  const otherKind = OTHER_KIND * (kinds.named.has(page) ? 1 - KIND_OF_ANOTHER_WORD : 1);
  return (kinds.isAccessory(page) ? 1 - ACCESSORY : 1) * (isOther ? 1 - otherKind : 1);
}

/** Gives in how many steps a time lies before today; 0 if it does not.
 * @param {number} seconds */
function stepsBack(seconds) {
  const days = Math.floor(Date.now() / 1000 / DAY) - seconds / DAY;
  return days > 0 ? Math.min(Math.ceil(Math.log(1 + days / FIRST_DAYS) / GROWTH), STEPS) : 0;
}

/** @type {(dates: Dates, text: string) => (page: number) => number} */
export function keptForDate({ published, ends }, text) {
  const year = Number(text.match(new RegExp(YEAR))?.[0]);
  return (page) => {
    const time = ends[page] ?? published[page];
    if (time === undefined) return 1;
    if (year) return new Date(1000 * time).getUTCFullYear() === year ? 1 : 1 - OTHER_YEAR;
    const share = stepsBack(time) / STEPS;
    if (page in published) return 1 - AGE * share;
    if (share) return 1 - PAST_EVENT * (JUST_PAST + (1 - JUST_PAST) * share);
    const days = Math.floor(time / DAY) - Math.floor(Date.now() / 1000 / DAY);
    return 1 - (LATER_EVENT * Math.min(Math.floor(Math.log2(2 * days || 1)), DOUBLINGS)) / DOUBLINGS;
  };
}

/** Puts an article before an older one whose title answers the query about as well: see search/score/recency.py.
 * @type {(ranking: Ranking, finalists: number[]) => void} */
export function liftNewer({ query, dates: { published }, sums, coverage, titles }, finalists) {
  const dated = new RegExp(YEAR).test(query.text) ? [] : finalists.filter((page) => page in published && titles.get(page));
  const age = (/** @type {number} */ page) => stepsBack(published[page]);
  const scores = new Map(dated.map((page) => [page, sums[page]]));
  for (const page of dated.sort((one, other) => age(other) - age(one))) {
    const isRival = (/** @type {number} */ old) =>
      age(old) - age(page) >= LEAST_STEPS && scores.get(page) >= LEAST_SCORE * scores.get(old) &&
      titles.get(page) >= LEAST_TITLE * titles.get(old) && coverage[page] ** 2 >= LEAST_HELD * coverage[old] ** 2;
    sums[page] = Math.max(sums[page], ...dated.filter(isRival).map((old) => sums[old] + RIVALS_LEAD));
  }
}
