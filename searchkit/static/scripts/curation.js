/* Finds the pins and the synonyms for a query. They match it in any word ending. */

import { fold, groupsOf, pairsOf } from "./words.js";

/** @import { Lexicon } from "./lexicon.js" */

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
