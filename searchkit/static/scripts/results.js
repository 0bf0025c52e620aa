/* Fills in the results page. Its address holds the whole search, so Back and bookmarks work. */

import { manifest, search } from "./searchkit.js";

/** @type {Record<string, Record<string, string>>} By language. */
const WORDS = null;

const [SHOWN, SHOWN_VALUES, MOST_VALUES, MOST_FACETS, NEARBY_PAGES] = [10, 8, 100, 5, 3];
const main = document.querySelector("main");
const form = main.querySelector("form");
const input = form.querySelector("input");
const status = element("p", { role: "status" });
const asked = () => new URLSearchParams(location.search);
const wanted = asked().get("pl")?.split("-")[0];
const language = Object.hasOwn(WORDS, wanted) ? wanted : document.documentElement.lang;
const words = WORDS[language];
const facets = Object.keys(manifest.fields).filter((name) => manifest.fields[name].isFacet).slice(0, MOST_FACETS);
const bar = element("div", { class: "sk-bar" }, status);

/** @type {(tag: string, attributes?: Record<string, Value>, ...children: any[]) => HTMLElement} */
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children.flat().filter(Boolean));
  return made;
}

/** Gives the address of this search with some options changed, from its first page.
 * @param {Record<string, Value | string[]>} changes */
function changed(changes) {
  const options = asked();
  for (const [name, values] of Object.entries({ page: "", ...changes })) {
    options.delete(name);
    for (const value of [values].flat()) if (value) options.append(name, String(value));
  }
  return `?${options}`;
}

const labelOf = (/** @type {string} */ name) => words[`field_${name}`] ?? name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
const without = (/** @type {(choice: string) => boolean} */ isGone) => asked().getAll("f").filter((choice) => !isGone(choice));

/** @type {(text: string, marks: number[][]) => (string | HTMLElement)[]} */
function marked(text, marks) {
  const letters = [...text];
  const edges = [0, ...marks.flat(), letters.length];
  return edges.slice(1).map((end, at) => (at % 2 ? element("mark", {}, letters.slice(edges[at], end).join("")) : letters.slice(edges[at], end).join("")));
}

/** @param {Result["fields"]} fields */
function priceOf({ price, currency: [unit = ""] = [] }) {
  const currency = String(unit);
  const isCode = /^[A-Z]{3}$/.test(currency);
  const style = isCode ? { style: /** @type {const} */ ("currency"), currency } : { minimumFractionDigits: /[¥￥]/.test(currency) ? 0 : 2 };
  const ends = new Set([Math.min(...price.map(Number)), Math.max(...price.map(Number))]);
  const styleOf = (/** @type {number} */ amount) => (amount && Math.abs(amount) < 1 ? { ...style, maximumFractionDigits: 8 } : style);
  return [...ends].map((amount) => (isCode ? "" : currency) + amount.toLocaleString(language, styleOf(amount))).join(" – ");
}

/** @param {Result} result */
function resultOf({ url, title, snippet, section, marks, fields, modified, pinned, translations, language: own }) {
  const text = { dir: "auto", lang: own ?? "" };
  const picture = fields.image && element("img", { class: "sk-thumbnail", src: fields.image[0], alt: "", width: 96, height: 96, loading: "lazy", referrerpolicy: "no-referrer" });
  picture?.addEventListener("error", () => picture.remove());
  const { host, pathname } = new URL(url);
  const steps = [host === location.host ? "" : host, ...pathname.replace(/(%[0-9a-f]{2})+/gi, readable).split("/")];
  const others = translations.map(({ lang, url: href }) => element("a", { href, hreflang: lang }, nameOf(lang)));
  return element("li", { class: "sk-result" }, picture,
    element("h2", text, element("a", { href: url }, marked(title, marks.title))),
    element("p", { class: "sk-address" }, pinned && element("span", { class: "sk-tag" }, words.pinned), element("bdi", { dir: "ltr" }, steps.filter(Boolean).join(" › ") || host)),
    section && element("p", { class: "sk-section", ...text }, element("a", { href: section.url }, marked(section.title, marks.section))),
    element("p", { class: "sk-excerpt", ...text }, marked(snippet, marks.snippet)),
    element("div", { class: "sk-facts" },
      fields.price && element("strong", { class: "sk-price" }, priceOf(fields)),
      modified && element("time", {}, modified.slice(0, 10)),
      others.length && element("details", {}, element("summary", {}, words.translations), element("p", { class: "sk-facts" }, others))));
}

/** @param {string} escaped */
const readable = (escaped) => new URLSearchParams(`a=${escaped}`).get("a");

/** @param {string} tag */
const nameOf = (tag) => (/^[a-z]{2,3}(-[a-z]{2})?$/.test(tag) ? new Intl.DisplayNames(tag, { type: "language" }).of(tag) : tag);

/** @type {(name: string, answer: Answer) => HTMLElement} */
function facetOf(name, answer) {
  const chosen = asked().getAll("f");
  const values = (answer.facets[name] ?? []).slice(0, MOST_VALUES).map(({ value, count }) => {
    const isOwn = (/** @type {string} */ choice) => choice.toLowerCase() === `${name}:${value}`.toLowerCase();
    const href = changed({ f: chosen.some(isOwn) ? without(isOwn) : [...chosen, `${name}:${value}`] });
    return element("li", {}, element("a", { href, "aria-current": String(chosen.some(isOwn)) }, element("bdi", {}, String(value)), " ", element("span", {}, count.toLocaleString(language))));
  });
  if (!values.length || (values.length === 1 && answer.facets[name][0].count === answer.matches)) return null;
  const more = values.length > SHOWN_VALUES && element("details", {}, element("summary", {}, words.more), element("ul", {}, values.splice(SHOWN_VALUES)));
  return element("div", { class: "sk-facet" }, element("h2", {}, labelOf(name)), element("ul", {}, values), more);
}

/** @param {string} name */
function rangeOf(name) {
  const isOwn = (/** @type {string} */ choice) => choice.startsWith(`${name}:`);
  const ends = asked().getAll("f").find(isOwn)?.slice(name.length + 1).split("..") ?? [];
  const boxes = [words.from, words.to].map((label, at) => element("input", { type: "number", step: "any", value: ends[at] ?? "", "aria-label": label, placeholder: label }));
  const range = element("form", { class: "sk-facet" }, element("h2", {}, labelOf(name)),
    element("div", { class: "sk-range", role: "group", "aria-label": labelOf(name) }, boxes, element("button", { class: "sk-plain" }, words.set)));
  range.addEventListener("submit", (event) => {
    event.preventDefault();
    const span = boxes.map((box) => /** @type {HTMLInputElement} */ (box).value).join("..");
    location.assign(changed({ f: [...without(isOwn), span === ".." ? "" : `${name}:${span}`] }));
  });
  return range;
}

function sortMenu() {
  const numbers = facets.filter((name) => manifest.fields[name].isNumber);
  const orders = [["rate", words.best], ["date", words.newest], ...numbers.flatMap((name) => [[name, words.sort_up], [`${name}:desc`, words.sort_down]])];
  const options = orders.map(([order, label]) => new Option(label.replace("$name", labelOf(order.split(":")[0])), order, false, order === asked().get("s")));
  const menu = /** @type {HTMLSelectElement} */ (element("select", { "aria-label": words.order, autocomplete: "off" }, options));
  menu.addEventListener("change", () => location.assign(changed({ s: menu.value })));
  return menu;
}

/** @param {Answer} answer */
function navigatorOf({ page, total }) {
  const last = Math.ceil(total / SHOWN);
  const numbers = Array.from({ length: 2 * NEARBY_PAGES + 1 }, (_, at) => Math.min(page, last) - NEARBY_PAGES + at).filter((own) => own >= 1 && own <= last);
  return (last > 1 || page > 1) && element("nav", { class: "sk-pages", "aria-label": words.pages },
    page > 1 && element("a", { class: "sk-previous", rel: "prev", href: changed({ page: Math.min(page - 1, last) }) }, element("span", {}, words.previous)),
    numbers.map((own) => (own === page ? element("strong", { "aria-current": "page" }, String(own)) : element("a", { href: changed({ page: own }) }, String(own)))),
    page < last && element("a", { class: "sk-next", rel: "next", href: changed({ page: page + 1 }) }, element("span", {}, words.next)));
}

/** @param {Answer} answer */
function show(answer) {
  const { total, suggestion, with_some_words: more } = answer;
  const chips = asked().getAll("f").map((choice) => {
    const label = choice.replace(/^([^:]+):/, (_, name) => `${labelOf(name)}: `).replace("..", " – ");
    return element("li", {}, element("a", { href: changed({ f: without((other) => other === choice) }) }, element("span", { class: "sk-unseen" }, words.remove), element("span", {}, label)));
  });
  const count = total > 1 ? words.count.replace("{n}", total.toLocaleString(language)) : total ? words.one : words.none;
  status.textContent = answer.corrected ? `${words.corrected} ${suggestion}: ${count}` : answer.has_suggested ? `${count}, ${words.also} ${suggestion}` : count;
  const [before, after] = words.meant.split("$suggestion");
  const narrowing = facets.map((name) => (manifest.fields[name].isNumber ? total > 1 && rangeOf(name) : facetOf(name, answer))).filter(Boolean);
  bar.append(total > 1 ? sortMenu() : "");
  bar.before(...[
    chips.length && element("ul", { class: "sk-chips" }, chips),
    suggestion && !answer.has_suggested && element("p", { class: "sk-hint" }, before, element("a", { href: changed({ q: suggestion }) }, suggestion), after),
  ].filter(Boolean));
  bar.after(...[
    narrowing.length && element("section", { class: "sk-facets", "aria-label": words.narrow }, narrowing),
    total && element("ol", { class: "sk-results" }, answer.results.map(resultOf)),
    more && element("p", { class: "sk-hint" }, element("a", { href: changed({ some: "on" }) }, words.some.replace("$more", String(more)))),
    navigatorOf(answer),
  ].filter(Boolean));
  if (history.state?.top) scrollTo(0, history.state.top);
}

async function run() {
  const options = asked();
  const query = options.get("q")?.trim();
  if (!query && !options.has("f") && !facets.length) return;
  status.textContent ||= "…";
  try {
    show(await search(query || "*", {
      limit: SHOWN, page: Math.max(parseInt(options.get("page")) || 1, 1), mode: options.get("m") || "any", sort: options.get("s") || "rate",
      partial: options.get("partial") === "on", some_words: options.get("some") === "on", prefer_lang: options.get("pl") ?? navigator.languages.join(),
      filters: options.getAll("f"), facets: facets.filter((name) => !manifest.fields[name].isNumber), open_facets: true,
    }));
  } catch (error) {
    status.textContent = error.name === "QueryError" ? error.message : words.down;
    if (error.name !== "QueryError") setTimeout(run, 4_000);
  }
}

document.documentElement.lang = language;
form.querySelector("button span").textContent = input.ariaLabel = words.label;
input.value = asked().get("q") ?? "";
document.title = [input.value, words.label].filter(Boolean).join(" – ");
if (!location.search) input.focus();
form.after(bar);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  location.assign(changed({ q: input.value, partial: "", some: "" }));
});
document.querySelector(".sk-foot").append(element("a", { href: manifest.root }, location.host));
// The results come after the browser would have gone back to where the visitor was.
document.addEventListener("click", () => history.replaceState({ top: scrollY }, ""));
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) for (const menu of bar.querySelectorAll("select")) menu.value = asked().get("s") || "rate";
  if (persisted) input.value = asked().get("q") ?? "";
});
run();
