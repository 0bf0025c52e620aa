/* The dialog's tabs, categories and chips, with what the visitor has chosen among them. */

import { element } from "./drawing.js";

const BETWEEN_LEVELS = " > ";
const MOST_CATEGORIES = 12;

/** `onChange` is called once the visitor has chosen, with any words that are to leave the query. */
export function createNarrowing(onChange) {
  const [tabs, chips] = ["tabs", "chips"].map((kind) => element("div", { class: kind, role: "group", hidden: "" }));
  const chosen = { source: "", category: "" };

  function button(label, count, change, isChosen, words = "") {
    const made = element("button", { type: "button", "aria-pressed": String(isChosen) }, element("bdi", {}, label), count && " ", count && element("span", {}, count));
    made.addEventListener("click", () => {
      Object.assign(chosen, change);
      onChange(words);
    });
    return made;
  }

  // Only a shop's categories, or a tree of them, are worth their room here.
  function categoriesOf({ facets, results, total }, language) {
    const above = (path) => path.split(BETWEEN_LEVELS).slice(0, -1).join(BETWEEN_LEVELS);
    const values = (facets.category ?? []).filter(({ value }) => typeof value === "string");
    const isWorthIt = chosen.category || results.some(({ fields }) => fields.price || String(fields.category).includes(BETWEEN_LEVELS));
    const isNext = ({ value }) => (!chosen.category || value.toLowerCase().startsWith(chosen.category.toLowerCase() + BETWEEN_LEVELS)) && !values.some((other) => above(other.value) === value);
    const next = isWorthIt ? values.filter(isNext).filter(({ count }, _, all) => all.length > 1 || count < total) : [];
    return [
      ...(chosen.category ? [button(chosen.category, "", { category: above(chosen.category) }, true)] : []),
      ...next.slice(0, MOST_CATEGORIES).map(({ value, count }) => button(value.split(BETWEEN_LEVELS).at(-1), count.toLocaleString(language), { category: value }, false)),
    ];
  }

  function show(answer, words, language) {
    const tabOf = ({ value, count }) => button(value || words.every, count.toLocaleString(language), { source: value }, value === chosen.source);
    const wishes = answer?.wishes?.map(({ text }) => button(text, "", {}, true, text)) ?? [];
    tabs.replaceChildren(...(answer?.tabs?.filter(({ value, count }) => count || value === chosen.source).map(tabOf) ?? []));
    chips.replaceChildren(...wishes, ...(answer?.results ? categoriesOf(answer, language) : []));
    for (const row of [tabs, chips]) {
      row.hidden = !row.children.length;
      row.setAttribute("aria-label", words.narrow);
    }
  }

  /** @param {URL} address */
  function addTo(address) {
    for (const name of ["source", "category"]) if (chosen[name]) address.searchParams.append("f", `${name}:${chosen[name]}`);
    return address;
  }

  const forget = () => Object.assign(chosen, { source: "", category: "" });

  return { rows: [tabs, chips], show, addTo, forget };
}
