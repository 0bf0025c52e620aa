/* Finds the pages that meet a parsed query, as search/matching.py does. */

import { atAddress, linkingTo, onSite, pagesLike } from "./addresses.js";
import { changedIn, having } from "./fields.js";
import { common, union } from "./lexicon.js";
import { isClause, isWords, wantedLeaves } from "./parser.js";
import { gather } from "./words.js";

/** @import { Lexicon } from "./lexicon.js" */
/** @import { Store } from "./store.js" */

/** @param {Store} store */
export const everything = (store) => new Set(Array(store.manifest.pages).keys());

/** Where it names no page, `related` may be a field of the site's own.
 * @type {(store: Store, filter: Filter) => Promise<Set<number>>} */
async function relatedTo(store, filter) {
  const alike = await pagesLike(store, filter);
  return alike.size || !store.manifest.fields.related ? new Set(alike.keys()) : having(store, filter);
}

/** @type {(store: Store, filter: Filter) => Promise<Set<number>>} */
export function passing(store, filter) {
  const special = { site: onSite, link: linkingTo, related: relatedTo, after: changedIn, before: changedIn };
  return (Object.hasOwn(special, filter.name) ? special[/** @type {keyof special} */ (filter.name)] : having)(store, filter);
}

export class Matcher {
  /** @param {Lexicon} lexicon @param {Words[]} words Those of the query, with their stand-ins. */
  constructor(lexicon, words) {
    this.lexicon = lexicon;
    this.words = words;
  }

  /** @param {Branch} node */
  standInsOf(node) {
    return this.words.filter(({ standsFor }) => standsFor?.some((words) => words === node));
  }

  /** `isLoose` lets a word match by any of its parts.
   * @type {(node: Branch, isLoose?: boolean) => Promise<Set<number>>} */
  async pages(node, isLoose = false) {
    const { lexicon } = this;
    if (isClause(node)) return this.ofClause(node);
    if (!isWords(node)) return passing(lexicon.store, node);
    const holding = (/** @type {Words} */ words) => (words.field === "url" ? atAddress(lexicon, words) : lexicon.holding(words, isLoose && words.sign !== "-"));
    return union(await gather([node, ...this.standInsOf(node)], holding));
  }

  /** Optional stop words count only if they are all there is.
   * @param {Clause} clause */
  async ofClause({ required, optional, forbidden }) {
    const content = optional.flatMap((node) => (this.isStop(node) ? this.standInsOf(node) : [node]));
    const offered = required.flatMap(wantedLeaves).some(isWords) ? [] : content.length ? content : optional;
    const [needed, some, unwanted] = await Promise.all([
      gather(required, (node) => this.pages(node)),
      gather(offered, (node) => this.pages(node, true)),
      gather(forbidden, (node) => this.pages(node)),
    ]);
    if (some.length) needed.push(union(some));
    const found = needed.length ? common(needed) : unwanted.length ? everything(this.lexicon.store) : new Set();
    return new Set([...found].filter((page) => !unwanted.some((pages) => pages.has(page))));
  }

  /** @param {Branch} node */
  isStop(node) {
    return isWords(node) && this.lexicon.isStop(node);
  }

  /** Gives, for each optional word, the pages that hold it or what stands in for it.
   * @param {Clause} clause */
  holdingEach({ optional }) {
    return gather(optional.filter((node) => !this.isStop(node)), (node) => this.pages(node));
  }
}
