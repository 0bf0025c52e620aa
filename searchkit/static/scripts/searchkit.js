/* A search that needs no server:
 *
 *   import { search } from "/searchkit/searchkit.js";
 *   const answer = await search("opening hours", { limit: 5 });
 */

import { Search } from "./engine.js";
import { Lexicon } from "./lexicon.js";
import { QueryError } from "./query.js";
import { Store } from "./store.js";

/** @type {Manifest} It names every piece of one build, so no answer mixes two. */
const MANIFEST = null;

const thisBuild = new Lexicon(new Store(MANIFEST, import.meta.url));
/** @type {typeof search} */
let laterSearch = null;

/** Fetches what every search needs, ahead of the first. */
const prepare = () => thisBuild.ready();

/** @type {(query: string, options?: Options) => Promise<Answer>} */
async function search(query, options) {
  if (laterSearch) return laterSearch(query, options);
  try {
    return await new Search(thisBuild, String(query ?? ""), options ?? {}).run();
  } catch (error) {
    if (error instanceof QueryError) throw error;
    // A new deploy may have taken the pieces away.
    const later = await import(`./searchkit.js?at=${Date.now()}`);
    if (JSON.stringify(later.manifest) === JSON.stringify(MANIFEST)) throw error;
    return (laterSearch = later.search)(query, options);
  }
}

export { MANIFEST as manifest, prepare, search };
