/* Where the dialog's answers come from: a search program, or the files of a static search.
 *
 * `answer` gives null if the search is down, and an empty object if only its own page can say more,
 * as when it wants a login. `settings` gives the dialog's words, and `refresh` comes at each opening,
 * to tell whether the site has been built anew. An answer may have `better`, which gives a slower one.
 */

import { TIMEOUT, loadEngine, within } from "./loading.js";
import { firstOffered } from "./site.js";

export function withOptions(address, options) {
  const target = new URL(address);
  Object.entries(options).forEach((pair) => target.searchParams.set(...pair));
  return target;
}

export function programSource(own) {
  async function answer(address) {
    const signal = AbortSignal.timeout(TIMEOUT);
    try {
      const response = await fetch(withOptions(address, { format: "json" }), { signal });
      return response.status >= 500 ? null : response.ok ? await response.json() : {};
    } catch {
      if (own.origin === location.origin) return null;
      // It may be up, and not answer this origin.
      const probe = fetch(withOptions(own, { view: "instant" }), { mode: "no-cors", signal });
      return probe.then(() => ({}), () => null);
    }
  }
  return { answer, settings: (program) => answer(withOptions(program, { view: "instant" })), async refresh() {}, hasLog: true };
}

/** The first of the languages in `words` is the site's own. */
export function staticSource(own, words) {
  async function answer(address) {
    const asked = new URL(address).searchParams;
    const filters = [...asked.getAll("f"), ...asked.getAll("lang").map((code) => `lang:${code}`)];
    const narrowing = { tabs: true, open_facets: true, facets: asked.getAll("facet"), correct: asked.get("correct") !== "off" };
    const options = { limit: Number(asked.get("ps")), partial: true, filters, prefer_lang: asked.get("pl"), ...narrowing };
    async function byWords({ search, manifest }) {
      const better = manifest.meaning && (() => within(search(asked.get("q"), options), 2 * TIMEOUT).catch(() => null));
      return { ...(await search(asked.get("q"), { ...options, semantic: false })), better };
    }
    try {
      return await within(loadEngine(own).then(byWords), TIMEOUT);
    } catch (error) {
      return error.name === "QueryError" ? {} : null;
    }
  }
  async function settings() {
    const offered = Object.keys(words);
    const language = firstOffered([document.documentElement.lang, ...navigator.languages, ...offered], offered);
    return { language, words: words[language], theme: "both", clicks: false };
  }
  const refresh = () => loadEngine(own).then(({ prepare }) => prepare()).catch(() => {});
  return { answer, settings, refresh, hasLog: false };
}
