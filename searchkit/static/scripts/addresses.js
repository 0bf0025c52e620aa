/* Answers `site:`, `url:` and `link:`, from the list of the pages' addresses. Only they fetch that. */

import { fold, groupsOf, humps, unescaped } from "./words.js";

/** @import { Lexicon } from "./lexicon.js" */
/** @import { Store } from "./store.js" */

/** Gives an address with no scheme, `www.` or `index.html`, which a visitor may leave out.
 * @param {string} address */
function bare(address) {
  return unescaped(address).replace(/^([a-z]+:\/\/)?(www\.)?([^/]*)/i, (_, scheme, www, host) => host.toLowerCase()).replace(/\/(index\.html)?$/, "/");
}

/** @type {(store: Store) => Promise<{urls: string[], links: string[], step: number}>} */
function addressesOf(store) {
  return store.once("addresses", async () => {
    const [found] = await store.read(store.manifest.addresses);
    return { ...found, urls: found.urls.map((/** @type {string} */ url) => store.absolute(url)) };
  });
}

/** @type {(store: Store, fits: (url: string) => boolean) => Promise<Set<number>>} */
async function pagesAt(store, fits) {
  const { urls } = await addressesOf(store);
  return new Set([...urls.keys()].filter((page) => fits(urls[page])));
}

/** @type {(store: Store, filter: Filter) => Promise<Set<number>>} */
export function onSite(store, { value }) {
  const wanted = bare(value.replace(/^[*.]+/, ""));
  if (/\/./.test(wanted)) return pagesAt(store, (url) => bare(url).startsWith(wanted));
  const host = `.${wanted.replace("/", "")}`;
  return pagesAt(store, (url) => [new URL(url).host, new URL(url).hostname].some((name) => `.${name}`.endsWith(host)));
}

/** @type {(store: Store, filter: Filter) => Promise<Set<number>>} */
export async function linkingTo(store, { value }) {
  const { links, step } = await addressesOf(store);
  const wanted = bare(value.startsWith("/") ? new URL(value, store.base).href : value).replace(/\/?(#.*)?$/, "");
  const [target] = await pagesAt(store, (url) => bare(url).replace(/\/$/, "") === wanted);
  if (target === undefined) return new Set();
  const [lists] = await store.read(links[Math.floor(target / step)]);
  let page = 0;
  return new Set(lists[target % step].map((/** @type {number} */ gap) => (page += gap)));
}

/** @type {(lexicon: Lexicon, words: Words) => Promise<Set<number>>} */
export async function atAddress(lexicon, words) {
  const runs = await lexicon.runsOf({ ...words, prefix: false }, false);
  const typed = groupsOf(words.text).flat().map(({ text }) => fold(text));
  const fits = (/** @type {string} */ word, /** @type {Run} */ run, /** @type {number} */ at) =>
    word === typed[at] ||
    (words.prefix && at === run.length - 1 && word.startsWith(typed.at(-1))) ||
    run[at].some((stem) => stem.some((term, language) => lexicon.isForm(word, term, language)));
  return pagesAt(lexicon.store, (url) => {
    const parts = groupsOf(bare(url)).flat().map(({ text }) => text);
    return [parts, parts.flatMap(humps)].some((texts) =>
      runs.some((run) => texts.some((_, start) => run.every((_, at) => start + at < texts.length && fits(fold(texts[start + at]), run, at)))),
    );
  });
}
