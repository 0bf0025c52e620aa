/* Finds the pins and the synonyms for a query. They match it in any word ending. */

import { fold, gather, groupsOf, pairsOf } from "./words.js";

/** @import { Lexicon } from "./lexicon.js" */

const { MOST_NAMES } = constantsOf("search.query.stand_ins");

/** @type {(text: string) => string[]} */
const partsOf = (text) =>
  text.split(/\s+/).flatMap((word) => {
    const parts = groupsOf(word).flat().flatMap((part) => (part.unspaced ? pairsOf(part.text) : [fold(part.text)]));
    return parts.map((part) => (word.startsWith("-") ? "-" : "") + part);
  });

/** @type {(lexicon: Lexicon, word: string, term: string) => boolean} */
const isForm = (lexicon, word, term) => word === term || lexicon.site.languages.some((_, at) => lexicon.isForm(word, term, at));

/** @type {(lexicon: Lexicon, run: Words[]) => string[]} */
export function synonymsOf(lexicon, run) {
  const typed = lexicon.site.synonyms.length ? partsOf(run.map(({ text }) => text).join(" ")) : [];
  return lexicon.site.synonyms.flatMap((group) => {
    const named = group.find(({ text, terms }) =>
      [partsOf(text), ...terms].some((own) => own.length === typed.length && own.every((term, at) => isForm(lexicon, typed[at], term))),
    );
    return named ? group.filter((other) => other !== named).map(({ text }) => text) : [];
  });
}

/** Gives the names that fit and find a page, each with the others of its group.
 * @type {(lexicon: Lexicon, fits: (name: string) => boolean) => Promise<{name: string, others: string[]}[]>} */
async function offeredNames(lexicon, fits) {
  const named = lexicon.site.synonyms.flatMap((group) =>
    group.map((one) => ({ name: fold(one.text), others: group.filter((other) => other !== one).map(({ text }) => text) })),
  );
  const fitting = named.filter(({ name }) => fits(name)).slice(0, MOST_NAMES);
  const areHeld = await gather(fitting, ({ others }) => gather(others, (text) => lexicon.isHeld({ text, start: 0, sign: "", phrase: true })));
  return fitting.filter((_, at) => areHeld[at].includes(true));
}

/** Gives what the names that start with an unfinished run stand for.
 * @type {(lexicon: Lexicon, run: Words[]) => Promise<string[]>} */
export async function synonymsStarting(lexicon, run) {
  const start = fold(run.map(({ text }) => text).join(" "));
  const named = start.length > 2 ? await offeredNames(lexicon, (name) => name.startsWith(start)) : [];
  return [...new Set(named.flatMap(({ others }) => others))];
}

/** Gives such words of the names, each with a count. The site may lack them, and yet they find pages.
 * @type {(lexicon: Lexicon, isLike: (word: string) => boolean) => Promise<[string, number][]>} */
export async function synonymWords(lexicon, isLike) {
  const named = await offeredNames(lexicon, (name) => name.split(" ").some(isLike));
  return named.flatMap(({ name }) => name.split(" ").filter(isLike)).map((word) => [word, 1]);
}

/** @type {(lexicon: Lexicon, queries: string[]) => Pin[]} */
export function pinsFor(lexicon, queries) {
  const pins = lexicon.site.pins.filter(({ query, terms, contains }) =>
    queries.some((text) => {
      const typed = partsOf(text);
      const fits = (/** @type {string[]} */ own) =>
        own.length &&
        own.every((term) => typed.some((word) => isForm(lexicon, word, term))) &&
        (contains || typed.every((word) => own.some((term) => isForm(lexicon, word, term))));
      return query === fold(text).trim() || [partsOf(query), ...terms].some(fits);
    }),
  );
  return pins.filter((pin, at) => at === pins.findIndex((other) => other.page === pin.page && other.url === pin.url));
}
