/* Fills in the results page, as web/pages/results.py does. Its address holds the whole search. */

import { enhanceResults } from "../../web/static/controls.js";
import { directionOf, element, isSoldOut, marked, priceOf } from "../../web/static/drawing.js";
import { watchHand } from "../../web/static/hand.js";
import { RETRIES, TIMEOUT, loadEngine, within } from "../../web/static/loading.js";
import { asked, filters, linkTo } from "./asked.js";
import { chips, facetNames, facets, menus, tabs } from "./refining.js";
import { fieldLabel, language, languageName, nodesOf, number, plain, render, valueLabel } from "./templates.js";
import { unescaped } from "./words.js";

const { MOST_FACTS } = constantsOf("web.pages.results");
const [SHOWN, NEARBY_PAGES] = [10, 3];
const GRACE = 200; // milliseconds for which results by words wait for those by meaning
const form = document.querySelector("form");
const status = element("p", { class: "sk-hint", role: "status" });
const query = asked.get("q")?.trim() ?? "";
const isBrowsing = query === "*" || !query;

/** @typedef {[manifest: Manifest, answer: Answer, isFilteredOut: boolean]} Outcome */

/** @param {string} url */
function readable(url) {
  const { host, pathname } = new URL(url);
  return [host === location.host ? "" : host, ...unescaped(pathname).split("/")].filter(Boolean).join(" › ") || host;
}

/** @param {Result["fields"]} fields */
function factsOf(fields) {
  const rows = Object.entries(fields).filter(([name]) => !["image", "price", "currency"].includes(name)).slice(0, MOST_FACTS);
  const facts = rows.map(([name, values]) => render("field", { name: fieldLabel(name), value: values.slice(0, 4).map((value) => valueLabel(name, value)).join(", ") }));
  return facts.length > 0 && render("fields", { Tfield: facts });
}

/** @param {Result} result */
function resultOf({ url, title, snippet, section, marks, fields, size, modified, pinned, translations, versions, language: code }) {
  const text = { language: code, excerpt_dir: directionOf(snippet) };
  const date = String(fields.starts).match(/^\d{4}-\d\d-\d\d/)?.[0] ?? modified?.slice(0, 10);
  const others = translations.map(({ lang, url: link }) => render("translation", { link, language: lang, label: languageName(lang) }));
  return render("res0", {
    ...text, url, href: section?.url ?? url, address: readable(url),
    title: marked(title, marks.title), title_dir: directionOf(title), excerpt: marked(snippet, marks.snippet),
    size: size >= 1e6 ? render("megabytes", { number: number(Math.round(size / 1e5) / 10) }) : render("kilobytes", { number: Math.max(Math.round(size / 1e3), 1) }),
    Tthumbnail: fields.image && render("thumbnail", { image_url: fields.image[0] }),
    Tpinned: pinned && render("pinned"),
    Tsection: section && render("section", { ...text, section_url: section.url, section_title: marked(section.title, marks.section) }),
    Tprice: fields.price && render("price", { price: priceOf(fields, language) }),
    Tdate: date && render("date", { date }),
    Ttranslations: others.length > 0 && render("translations", { Ttranslation: others }),
    Tversions: versions.length > 0 && render("versions", { Tversion: versions.map(({ version, url: link }) => render("version", { link, label: version })) }),
    Tsoldout: isSoldOut(fields) && render("soldout"),
    Tfields: factsOf(fields),
  });
}

/** @param {Answer} answer */
function navigatorOf({ page, total }) {
  const last = Math.ceil(total / SHOWN);
  const numbers = Array.from({ length: 2 * NEARBY_PAGES + 1 }, (_, at) => page - NEARBY_PAGES + at).filter((near) => near >= 1 && near <= last);
  return last > 1 && render("navigator", {
    Tnavprev: page > 1 && render("navprev", { link: linkTo({ page: page - 1 }) }),
    Tnavpage: numbers.map((near) => render(near === page ? "navcurrent" : "navpage", { number: near, link: linkTo({ page: near }) })),
    Tnavnext: page < last && render("navnext", { link: linkTo({ page: page + 1 }) }),
  });
}

/** @param {Answer} answer */
function notesOn({ suggestion, corrected, has_suggested: hasSuggested, excluded, with_some_words: more }) {
  const links = { q: query, suggestion, link: linkTo({ q: suggestion }), typed_url: linkTo({ correct: "off" }) };
  return [
    suggestion && render(corrected ? "corrected" : hasSuggested ? "alsosearched" : "suggestion", links),
    excluded.length > 0 && render("excluded", { value: excluded.join(", ") }),
    more > 0 && render("somewords", { more: number(more), link: linkTo({ some: "on" }) }),
  ];
}

/** @type {(answer: Answer, listed: number) => unknown} */
function countOf({ page, total }, listed) {
  const first = (page - 1) * SHOWN + 1;
  const counts = { total: number(total), first: number(first), last: number(first + listed - 1) };
  return render(total > SHOWN ? "count" : total > 1 ? "count_few" : "count_one", counts);
}

/** @type {(manifest: Manifest, answer: Answer, isFilteredOut: boolean) => unknown} */
function listOf(manifest, answer, isFilteredOut) {
  const { total, results } = answer;
  if (total && !results.length) return render("pastend", { total: number(total), link: linkTo({}) });
  if (isFilteredOut) {
    return render(answer.with_some_words ? "sortedout" : "filteredout", { Tfacets: facets(manifest, answer), Tclearfilters: render("clearfilters", { link: linkTo({ f: "", lang: "" }) }) });
  }
  if (!total) return render("notfound", { Twiden: asked.has("m") && render("widen", { link: linkTo({ m: "" }) }) });
  return [render("restop", { Tcount: countOf(answer, results.length), Tfacets: facets(manifest, answer) }), results.map(resultOf), render("resbot", { Tnavigator: navigatorOf(answer) })];
}

/** Gives what takes the answer off the page again.
 * @type {(manifest: Manifest, answer: Answer, isFilteredOut: boolean) => () => void} */
function show(manifest, answer, isFilteredOut) {
  const [kept, choices] = menus(manifest, answer);
  const controls = [...nodesOf(kept).childNodes, element("div", { class: "sk-refine" }, nodesOf(choices))];
  const nodes = nodesOf([tabs(answer), chips(manifest, answer), notesOn(answer), listOf(manifest, answer, isFilteredOut)]);
  // Only a server times its searches, and has a page of help.
  for (const lacking of nodes.querySelectorAll(".sk-time, p:has(> a[href=''])")) lacking.remove();
  const drawn = [...nodes.childNodes];
  form.append(...controls);
  status.replaceWith(nodes);
  enhanceResults();
  if (history.state?.top) scrollTo(0, history.state.top);
  return () => {
    drawn[0].before(status);
    for (const node of [...controls, ...drawn]) node.remove();
  };
}

/** Results that the visitor is reaching for stay where they are, and the new ones go below them.
 * @type {(first: Outcome, better: Promise<Outcome>) => Promise<void>} */
async function showInTurn(first, better) {
  const undo = show(...first);
  const hand = watchHand(document.querySelector("main"));
  const later = await better;
  if (!later) return;
  if (!hand.isOver() && !scrollY) {
    undo();
    show(...later);
    return;
  }
  const others = later[1].results.filter(({ url }) => !first[1].results.some((result) => result.url === url));
  const list = document.querySelector(".sk-results");
  list.append(nodesOf(others.map(resultOf)));
  list.parentElement.querySelector(".sk-bar [role=status]").replaceChildren(nodesOf(countOf(later[1], list.children.length)));
}

/** @type {(manifest: Manifest) => Options} */
const optionsFor = (manifest) => ({
  limit: SHOWN, page: Math.max(parseInt(asked.get("page")) || 1, 1), mode: asked.get("m") ?? "any", sort: asked.get("s") ?? "rate",
  partial: asked.get("partial") === "on", some_words: asked.get("some") === "on", correct: asked.get("correct") !== "off",
  prefer_lang: asked.get("pl") ?? navigator.languages.join(), filters: [...filters, ...asked.getAll("lang").map((code) => `lang:${code}`)],
  facets: facetNames(manifest).filter((name) => !manifest.fields[name].isNumber), open_facets: true, tabs: true,
});

/** With no query, a site that has facets is browsed, and any other only shows its box.
 * @param {boolean} semantic @returns {Promise<Outcome>} */
async function answerOf(semantic) {
  const engine = await loadEngine(new URL(location.href));
  const { manifest } = engine;
  const options = { ...optionsFor(manifest), semantic };
  if (!(query || options.filters.length || facetNames(manifest).length)) return [manifest, null, false];
  const answer = await engine.search(query || "*", options);
  const unfiltered = !answer.total && options.filters.length > 0 && (await engine.search(query || "*", { ...options, filters: [], facets: [], limit: 1 }));
  return [manifest, answer, unfiltered?.total > 0];
}

/** @param {Outcome} byWords */
async function showWithMeaning(byWords) {
  const [, answer] = byWords;
  const better = within(answerOf(true), 2 * TIMEOUT).catch(() => /** @type {Outcome} */ (null));
  // A later page, and a list that the visitor comes back to, must not be in another order at first.
  const mustWait = !answer.results.length || answer.page > 1 || history.state;
  const soon = await (mustWait ? better : within(better, GRACE));
  if (soon || mustWait) show(...(soon ?? byWords));
  else await showInTurn(byWords, better);
}

async function run(failures = 0) {
  /** @type {Outcome | Error} */
  const outcome = await within(answerOf(false), TIMEOUT).catch((error) => (error.name === "QueryError" ? error : null));
  if (outcome instanceof Error) return status.replaceWith(nodesOf(render("error", { message: outcome.message })));
  if (!outcome) {
    status.textContent = plain("instant_down");
    setTimeout(run, RETRIES[Math.min(failures, RETRIES.length - 1)], failures + 1);
    return;
  }
  const [manifest, answer] = outcome;
  document.querySelector(".sk-foot").append(element("a", { href: manifest.root }, location.host));
  if (!answer) return status.remove();
  await (manifest.meaning ? showWithMeaning(outcome) : show(...outcome));
}

function start() {
  const input = form.querySelector("input");
  const translated = nodesOf(render("searchbox"));
  for (const name of ["aria-label", "placeholder"]) input.setAttribute(name, translated.querySelector("input").getAttribute(name));
  form.querySelector("button").replaceWith(translated.querySelector("button"));
  document.documentElement.lang = language;
  document.title = plain("title_results", { q: isBrowsing ? plain("instant_all") : query, Tsitename: render("sitename") });
  input.defaultValue = isBrowsing ? "" : query;
  if (!location.search) input.focus();
  // These were meant for the query before.
  input.addEventListener("input", () => form.querySelectorAll("[name=partial], [name=some], [name=correct]").forEach((kept) => kept.remove()));
  // The results come after the browser would have gone back to where the visitor was.
  document.addEventListener("click", () => history.replaceState({ top: scrollY }, ""));
  status.textContent = query ? plain("instant_waiting") : "";
  document.querySelector(".sk-unloaded").replaceWith(status);
  run();
}

// retry.js may bring this script twice.
if (document.querySelector(".sk-unloaded")) start();
