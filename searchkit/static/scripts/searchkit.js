/* A search that needs no server:
 *
 *   import { search } from "/searchkit/searchkit.js";
 *   const answer = await search("opening hours", { limit: 5 });
 */

import { Search } from "./engine.js";
import { Lexicon } from "./lexicon.js";
import { QueryError } from "./parser.js";
import { Store } from "./store.js";

/** @type {Manifest} It names every piece of one build, so no answer mixes two. */
const MANIFEST = null;

const TRUSTED = 30_000; // milliseconds after a look for a later build
const PATIENCE = 3_000; // for which a search waits for that look, which then goes on

const thisBuild = new Lexicon(new Store(MANIFEST, import.meta.url));
/** @type {{search: typeof search, prepare: typeof prepare}} The module of a later build. */
let later = null;
/** @type {Promise<void>} */
let looking = null;
/** @type {Promise<unknown>} */
let lookingInTime = null;
let lookedAt = 0;

/** Looks for a later build at once, and fetches what every search needs. Tells if there is one.
 * @type {() => Promise<boolean>} */
async function prepare() {
  if (later) return later.prepare();
  lookedAt = 0;
  look();
  await Promise.allSettled([thisBuild.ready(), looking]);
  return later !== null;
}

/** A cache may keep this file long after a deploy, so the small one beside it is asked. */
function look() {
  if (Date.now() - lookedAt < TRUSTED) return lookingInTime;
  lookedAt = Date.now();
  looking = fetch(new URL("build.txt", import.meta.url), { cache: "no-cache", signal: AbortSignal.timeout(TRUSTED) })
    .then(async (response) => (!response.ok || (await response.text()).includes(MANIFEST.build) ? undefined : takeUpLaterBuild()))
    .catch(() => {});
  return (lookingInTime = Promise.race([looking, new Promise((done) => setTimeout(done, PATIENCE))]));
}

async function takeUpLaterBuild() {
  const module = await import(`./searchkit.js?at=${Date.now()}`);
  if (module.manifest.build === MANIFEST.build) return;
  later = module;
  fetch(new URL("searchkit.js", import.meta.url), { cache: "reload" }).then((response) => response.blob()).catch(() => {});
}

/** @type {(query: string, options?: Options) => Promise<Answer>} */
async function search(query, options) {
  if (later) return later.search(query, options);
  const [own] = await Promise.allSettled([(async () => new Search(thisBuild, String(query ?? ""), options ?? {}).run())(), look()]);
  // A deploy may have taken the pieces away since the last look.
  if (own.status === "rejected" && !(own.reason instanceof QueryError) && !later) await takeUpLaterBuild();
  if (later) return later.search(query, options);
  if (own.status === "rejected") throw own.reason;
  return own.value;
}

export { MANIFEST as manifest, prepare, search };
