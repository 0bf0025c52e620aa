/* Draws what narrows or orders the results, as web/pages/narrowing.py does: tabs, chips, facets and menus. */

import { without } from "../../web/static/drawing.js";
import { asked, changed, chosenIn, filters, filtersWithout, linkTo } from "./asked.js";
import { fieldLabel, languageName, number, render, valueLabel } from "./templates.js";
import { LEVEL, keyOf, pathsTo } from "./words.js";

const { SHOWN_VALUES, MOST_VALUES } = constantsOf("web.pages.narrowing");

/** @param {Manifest} manifest */
export function facetNames({ fields, facets: usual }) {
  return fields.currency ? [...usual, "currency"] : usual; // which is shown only if there are several
}

/** @param {URLSearchParams} options */
const hiddenInputs = (options) => [...options].map(([name, value]) => render("kept", { name, value }));

/** @type {(manifest: Manifest, choice: string) => unknown} */
function chipOf({ fields }, choice) {
  const [, field, value] = choice.match(/^([^:]*):?(.*)$/s);
  const [, low, high] = (fields[field]?.isNumber && value.match(/^(-?[\d.]*\d)?\.\.(-?[\d.]*\d)?$/)) || [];
  const range = [low, high].filter(Boolean).map((end) => number(Number(end))).join(" – ");
  return render(low && !high ? "chip_least" : high && !low ? "chip_most" : "chip_f", { name: fieldLabel(field), value: range || valueLabel(field, value) });
}

/** Gives the tab that is open, unless the chosen sources are no one tab's.
 * @param {Answer} answer */
function openTab({ tabs: all }) {
  const keys = new Set(chosenIn("source").map((choice) => keyOf(choice.replace(/^.*?:/, ""))));
  return keys.size < 2 && all.find(({ value }) => keyOf(value) === ([...keys][0] ?? ""));
}

/** @param {Answer} answer */
export function tabs(answer) {
  const rows = answer.tabs.map((tab) => ({
    label: tab.value || render("instant_every"), number: number(tab.count), selected: String(tab === openTab(answer)),
    link: linkTo({ f: [...filtersWithout(chosenIn("source")), tab.value && `source:${tab.value}`] }),
  }));
  return rows.length > 0 && (answer.tabs[0].count > 0 || filters.length > 0) && render("tabs", { Ttab: rows.map((row) => render("tab", row)) });
}

/** @type {(manifest: Manifest, answer: Answer) => unknown} */
export function chips(manifest, answer) {
  const orderOf = (/** @type {string} */ sort) => render(sort.endsWith(":desc") ? "sort_down" : "sort_up", { name: fieldLabel("price") });
  const rows = [
    ...answer.wishes.map(({ text, filter, sort }) => ({ label: filter ? chipOf(manifest, filter) : orderOf(sort), link: linkTo({ q: without(answer.query, text) }) })),
    ...filtersWithout(openTab(answer) ? chosenIn("source") : []).map((choice) => ({ label: chipOf(manifest, choice), link: linkTo({ f: filtersWithout([choice]) }) })),
  ];
  const mode = /^(all|phrase)$/.test(asked.get("m")) && asked.get("m");
  const others = { lang: "lang", some: "some", m: mode, correct: asked.get("correct") === "off" && "correct" };
  for (const [name, chip] of Object.entries(others)) {
    if (chip && asked.has(name)) rows.push({ label: render(`chip_${chip}`, { value: languageName(asked.get(name)) }), link: linkTo({ [name]: "" }) });
  }
  return rows.length > 0 && render("chips", { Tchip: rows.map((row) => render("chip", row)) });
}

/** A value's link lists what its number says. A second link adds it to those that are chosen.
 * @type {(name: string, answer: Answer) => unknown} */
function facetOf(name, { facets: { [name]: counted }, total }) {
  const chosen = new Map(chosenIn(name).map((choice) => [keyOf(choice.slice(name.length + 1)), choice]));
  if (!chosen.size && (!counted.length || (counted.length === 1 && (counted[0].count === total || name === "currency")))) return "";
  const emptied = [...chosen].filter(([key]) => !counted.some(({ value }) => keyOf(value) === key));
  const values = [...counted, ...emptied.map(([, choice]) => ({ value: choice.slice(name.length + 1), count: 0 }))];
  const [shown, folded] = /** @type {unknown[][]} */ ([[], []]);
  // Each value is followed by the levels below it.
  const places = new Map(values.map(({ value }, at) => [keyOf(value), at]));
  const wayTo = (/** @type {Value} */ value) => pathsTo(value).map((path) => String(places.get(keyOf(path)) ?? places.get(keyOf(value))).padStart(4, "0")).join();
  const opened = new Set(values.map(({ value }) => pathsTo(value).at(-2)));
  const areSizes = values.every(({ value }) => /^\d/.test(String(value)));
  const order = (/** @type {Value} */ one, /** @type {Value} */ other) => (areSizes && parseFloat(String(one)) - parseFloat(String(other))) || (wayTo(one) < wayTo(other) ? -1 : 1);
  values.sort((one, other) => order(one.value, other.value)).forEach(({ value, count }) => {
    const [choice, made, at] = [`${name}:${value}`, chosen.get(keyOf(value)), places.get(keyOf(value))];
    if (at >= MOST_VALUES && !made) return;
    const [label, level] = [valueLabel(name, value).split(LEVEL).at(-1), pathsTo(value).length - 1];
    const link = linkTo({ f: made ? filtersWithout([made]) : [...filtersWithout(chosenIn(name)), choice] });
    const add = chosen.size > 0 && !made && render("facetadd", { label, link: linkTo({ f: [...filters, choice] }) });
    (made || level || opened.has(String(value)) || at < SHOWN_VALUES ? shown : folded).push(render("facetvalue", { label, level, number: number(count), link, selected: String(Boolean(made)), Tfacetadd: add }));
  });
  return render("facet", { label: fieldLabel(name), Tfacetvalue: shown, Tfacetmore: folded.length > 0 && render("facetmore", { Tfacetvalue: folded }) });
}

/** @type {(name: string, answer: Answer) => unknown} */
function rangeOf(name, { total }) {
  const [choice] = chosenIn(name);
  if (!choice && total < 2) return "";
  const [first, last = first] = choice?.slice(name.length + 1).split("..") ?? [];
  return render("range", { name, label: fieldLabel(name), first, last, Tkept: hiddenInputs(changed({ f: filtersWithout([choice]) })) });
}

/** @type {(manifest: Manifest, answer: Answer) => unknown} */
export function facets(manifest, answer) {
  const parts = facetNames(manifest).map((name) => (manifest.fields[name].isNumber ? rangeOf : facetOf)(name, answer));
  return parts.some(Boolean) && render("facets", { Tfacet: parts });
}

/** @type {(labels: [string, unknown][], chosen: string) => unknown[]} */
const optionsOf = (labels, chosen) => labels.map(([value, label]) => render("option", { value, label, selected: value === chosen && "selected" }));

/** @param {Manifest} manifest */
function sortMenu(manifest) {
  const order = asked.get("s") ?? "rate";
  const numbers = facetNames(manifest).filter((name) => manifest.fields[name].isNumber);
  const orders = new Set([...numbers.flatMap((name) => [name, `${name}:desc`]), ...(/^(rate|date)$/.test(order) ? [] : [order])]);
  const labelOf = (/** @type {string} */ key) => render(key.endsWith(":desc") ? "sort_down" : "sort_up", { name: fieldLabel(key.split(":")[0]) });
  return render("sortmenu", { s: order, Tsortoption: optionsOf([...orders].map((key) => [key, labelOf(key)]), order) });
}

/** @type {(manifest: Manifest, preferred: string) => unknown} */
function languageMenu({ languages }, preferred) {
  const chosen = asked.get("lang");
  const codes = [...new Set([...languages, chosen ?? languages[0]])];
  const labels = codes.map((code) => /** @type {[string, string]} */ ([code, code && languageName(code)])).sort((one, other) => one[1].localeCompare(other[1]));
  const preference = Boolean(preferred) && !chosen && render("preference", { label: languageName(preferred) });
  return (codes.length > 1 || Boolean(chosen)) && render("langfilter", { Toption: optionsOf(labels, chosen), Tpreference: preference });
}

/** Gives what the search form has beside its box.
 * @type {(manifest: Manifest, answer: Answer) => unknown[]} */
export function menus(manifest, answer) {
  const kept = changed({ q: "", s: "", lang: "", browse: asked.get("q") === "*" ? "on" : "" });
  return [hiddenInputs(kept), render("filters", { Tlangfilter: languageMenu(manifest, answer.preferred_language), Tsortmenu: !answer.wishes.some(({ sort }) => sort) && sortMenu(manifest) })];
}
