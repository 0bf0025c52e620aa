/* A search that needs no server:
 *
 *   import { search } from "/searchkit/searchkit.js";
 *   const answer = await search("opening hours", { limit: 5 });
 */

/** @type {Manifest} It names every piece of one build, so no answer mixes two. */
const MANIFEST = null;

export { MANIFEST as manifest };

let live = MANIFEST;
/** @type {Promise<import("./engine.js").Engine>} */
let engine = null;

/** Fetch the code ahead of the first search. */
export function prepare() {
  const manifest = live;
  // All at once, since finding them by their imports would take a round trip for each step.
  const load = (/** @type {string} */ name) => import(`./pieces/${manifest.code}/${name}.js`);
  engine ??= Promise.all(["engine", ...manifest.modules].map(load)).then(
    ([{ Engine }]) => new Engine(manifest, import.meta.url),
  );
  return engine;
}

/** @type {(query: string, options?: Options) => Promise<Answer>} */
export async function search(query, options = {}) {
  const used = live;
  try {
    return await (await prepare()).search(query, options);
  } catch (error) {
    if (error.name === "QueryError") throw error;
    // A new deploy may have taken the pieces away.
    const { manifest } = await import(`./searchkit.js?at=${Date.now()}`);
    if (JSON.stringify(manifest) === JSON.stringify(used)) throw error;
    if (live === used) [live, engine] = [manifest, null];
    return (await prepare()).search(query, options);
  }
}
