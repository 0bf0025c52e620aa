/* Answers `site:`, `url:`, `link:` and `related:`, from the list of the pages' addresses. Only they fetch that. */

import { rising } from "./store.js";
import { fold, gather, groupsOf, humps, unescaped } from "./words.js";

/** @import { Lexicon } from "./lexicon.js" */
/** @import { Store } from "./store.js" */

const { LIKENESS_UNIT } = constantsOf("static.columns");

/** Gives an address with no scheme, `www.` or `index.html`, which a visitor may leave out.
 * @param {string} address */
function bare(address) {
  return unescaped(address).replace(/^([a-z]+:\/\/)?(www\.)?([^/]*)/i, (_, scheme, www, host) => host.toLowerCase()).replace(/\/(index\.html)?$/, "/");
}

/** @type {(store: Store) => Promise<{urls: string[], links: string[], related: string[], step: number}>} */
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

/** Gives what one of the lists by page says of the page at an address.
 * @type {(store: Store, list: "links" | "related", address: string) => Promise<number[]>} */
async function listedFor(store, list, address) {
  const { [list]: pieces, step } = await addressesOf(store);
  const plain = (/** @type {string} */ url) => bare(url.replace(/#.*/, "")).replace(/\/$/, "");
  const wanted = address.startsWith("/") ? new URL(address, store.base).href : address;
  // A file server takes no notice of a query, and many leave out `.html`.
  const file = plain(wanted.replace(/\?.*/, ""));
  const spellings = await gather([plain(wanted), file, `${file}.html`], (spelling) => pagesAt(store, (url) => plain(url) === spelling));
  const [page] = spellings.flatMap((pages) => [...pages]);
  return page === undefined ? [] : (await store.read(pieces[Math.floor(page / step)]))[0][page % step];
}

/** @type {(store: Store, filter: Filter) => Promise<Set<number>>} */
export const linkingTo = async (store, { value }) => new Set(rising(await listedFor(store, "links", value)));

/** Gives the pages that are most like one, each with its likeness.
 * @type {(store: Store, filter: Filter) => Promise<Map<number, number>>} */
export async function pagesLike(store, { value }) {
  const pairs = await listedFor(store, "related", value);
  return new Map(pairs.flatMap((page, at) => (at % 2 ? [] : [[page, pairs[at + 1] / LIKENESS_UNIT]])));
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
