/* Shows a result's fields in the place of an excerpt, as search/cards.py does. */

import { labelOfField } from "./words.js";

const { LENGTH: CARD_LENGTH, MOST_VALUES: MOST_ON_A_CARD, BETWEEN, TELLING, UNSHOWN } = constantsOf("search.cards");
const { CONTACTS } = constantsOf("text.fields");

/** @type {(page: Header, marksIn: (text: string) => number[][]) => [string, number[][]]} */
export function cardOf({ title, fields }, marksIn) {
  const titleWords = title.split(/[\s,]+/);
  const lacks = (/** @type {string} */ text) => Number(!marksIn(text).length);
  const facts = Object.entries(fields)
    .filter(([name, values]) => !UNSHOWN.includes(name) && !values.join(" ").split(" ").every((word) => titleWords.includes(word)))
    .map(([name, values]) => ({ name, text: values.map(String).sort((one, other) => lacks(one) - lacks(other)).slice(0, MOST_ON_A_CARD).join(", ") }));
  const placeOf = (/** @type {typeof facts[0]} */ { name, text }) => 3 * lacks(text) + (CONTACTS.includes(name.split("_").at(-1)) ? 0 : new RegExp(`^(?:${TELLING})$`).test(name) ? 1 : 2);
  let card = "";
  const marks = [];
  for (const { name, text } of facts.sort((one, other) => placeOf(one) - placeOf(other))) {
    const start = `${card}${card && BETWEEN}${labelOfField(name)}: `;
    if (card && [...(start + text)].length > CARD_LENGTH) continue;
    card = start + text;
    marks.push(...marksIn(text).map((range) => range.map((at) => [...start].length + at)));
  }
  return [card, marks];
}
