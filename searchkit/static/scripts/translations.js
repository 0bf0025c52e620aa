/* Folds the translations and the versions of a page into one result, and picks the one for its reader. */

const { LEAST_COVERAGE } = constantsOf("search.translations");

/** @typedef {[page: number, language: string, version: string]} Member */

/** @type {(manifest: Manifest, tag: string) => string} */
export function languageCode({ languageAliases }, tag) {
  const [code] = tag.toLowerCase().split(/[-_]/);
  return Object.hasOwn(languageAliases, code) ? languageAliases[code] : code;
}

export class Translations {
  /** @param {Manifest} manifest @param {Families} stored
   * @param {string} preferred The reader's languages, the dearest first.
   * @param {string[]} chosen Those of the filters, which beat them.
   * @param {string} text The query, which may name a version. */
  constructor(manifest, stored, preferred, chosen, text) {
    this.named = text.toLowerCase().split(/\s+/).map((word) => word.replace(/^v(?=\d)/, ""));
    const tagsIn = (/** @type {string} */ tags) => tags.toLowerCase().replaceAll("_", "-").split(/[\s,]+/).filter(Boolean);
    this.codeOf = (/** @type {string} */ tag) => languageCode(manifest, tag);
    this.stored = stored;
    this.families = new Map(stored.families.flatMap((family) => family.map(([page]) => [page, family])));
    this.codes = chosen.map(this.codeOf);
    // The browser still tells which of a chosen language's forms is meant.
    const forms = tagsIn(`${chosen},${preferred}`).filter((tag) => tag.includes("-") && this.codes.includes(this.codeOf(tag)));
    this.preferred = chosen.length ? [...forms, ...tagsIn(chosen.join())] : tagsIn(preferred);
  }

  /** Keeps the first of each page's translations, unless one is `shown` already.
   * @type {(pages: Iterable<number>, shown?: number[]) => number[]} */
  firsts(pages, shown = []) {
    const seen = new Set(shown.map((page) => this.families.get(page) ?? page));
    return [...pages].filter((page) => seen.size < seen.add(this.families.get(page) ?? page).size);
  }

  /** The export has CLDR's distances for each tag whose own differ from those of its start.
   * @type {(wanted: string, offered: string) => number} */
  distance(wanted, offered) {
    const { distances } = this.stored;
    const starts = wanted.split("-").map((_, at, parts) => parts.slice(0, parts.length - at).join("-"));
    return wanted === offered ? 0 : distances[starts.find((start) => Object.hasOwn(distances, start))]?.[offered];
  }

  /** Gives those that suit the reader best, as text/languages.py does.
   * @type {(members: Member[]) => Member[]} */
  closest(members) {
    const rankOf = (/** @type {Member} */ [, tag]) =>
      Math.min(...this.preferred.map((wanted, place) => {
        const far = this.distance(wanted, tag) ?? Infinity;
        return (far > this.stored.same ? 1e6 : 0) + 100 * place + far;
      }));
    const ranks = members.map(rankOf);
    const best = Math.min(...ranks);
    return members.filter((_, at) => ranks[at] === best && best < Infinity);
  }

  /** Gives the translation to show. `coverage` is nothing for a page that is no match.
   * @type {(page: number, coverage: (page: number) => number, isPinned: boolean) => number} */
  forReader(page, coverage, isPinned) {
    const family = this.families.get(page) ?? [];
    const [, , own] = family.find(([other]) => other === page) ?? [];
    if (isPinned) return this.closest(family.filter(([, , version]) => version === own))[0]?.[0] ?? page;
    const matching = family.filter(([other]) => coverage(other) !== undefined);
    const inChosen = matching.filter(([, tag]) => this.codes.includes(this.codeOf(tag)));
    const candidates = inChosen.length ? inChosen : matching;
    const least = LEAST_COVERAGE * Math.max(...candidates.map(([other]) => coverage(other)));
    const fit = candidates.filter(([other]) => coverage(other) >= least);
    const suited = this.closest(fit).length ? this.closest(fit) : fit;
    return (suited.find(([, , version]) => version && this.named.includes(version)) ?? suited[0])?.[0] ?? page;
  }

  /** Gives the reader's language, if any of these pages has a translation in it.
   * @param {number[]} pages */
  offered(pages) {
    const families = pages.map((page) => this.families.get(page) ?? []);
    const [suited] = this.closest(families.filter((family) => family.some(([, tag]) => tag !== family[0][1])).flat());
    return suited ? this.codeOf(suited[1]) : null;
  }
}
