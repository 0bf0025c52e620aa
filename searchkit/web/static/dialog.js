/* The dialog. It follows the typing, and never shows an earlier text's answer as the present one's. */

import { DIALOG_STYLE } from "./dialog_style.js";
import { directionOf, element, isSoldOut, marked, priceOf, without } from "./drawing.js";
import { watchHand } from "./hand.js";
import { RETRIES, within } from "./loading.js";
import { createNarrowing } from "./narrowing.js";
import { schemeAround } from "./site.js";
import { withOptions } from "./sources.js";

const PAUSE = 80; // milliseconds after a key
const SLOW = 400; // after which an answer is said to be on its way
const PATIENCE = 1500; // for an answer, before the earlier one goes and newer text is sent beside it
const SETTLED = 1500; // for which a visitor must look at an answer before closing, for it to count
const LULL = 150; // in the typing, before a slower and better answer is asked for
const SHOWN = 8;

// Until the search has given its own.
const SETTINGS = {
  language: "en",
  theme: "both",
  words: {
    label: "Search", placeholder: "Search…", close: "Close", all: "All results", count: "{n} results", one: "1 result",
    none: "Nothing was found", corrected: "Results for", also: "also for", failed: "Press Enter to search.",
    waiting: "Searching…", down: "The search does not answer. Trying again…",
    every: "All", narrow: "Narrow the results", soldout: "Sold out",
  },
};

export const magnifier = () =>
  element("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, element("path", { d: "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0m11.5 5 5 5" }));

export const siteScheme = () => schemeAround(document.querySelector("main, [role=main]") ?? document.body) || "light";

/** Adds an element to the page where the site's styles cannot reach it. */
export function addApart(name, content) {
  const host = element(name);
  const sheet = new CSSStyleSheet(); // which a strict Content-Security-Policy allows
  sheet.replaceSync(DIALOG_STYLE);
  host.attachShadow({ mode: "open" }).adoptedStyleSheets = [sheet];
  host.shadowRoot.append(content);
  document.body.append(host);
}

export function createDialog(source) {
  const input = element("input", {
    role: "combobox", "aria-controls": "list", "aria-expanded": "false", "aria-autocomplete": "list", dir: "auto",
    autocomplete: "off", autocapitalize: "off", spellcheck: "false", enterkeyhint: "search", autofocus: "",
  });
  const closer = element("button", { type: "button" }, "×");
  const form = element("form", { role: "search" }, magnifier(), input, closer);
  const list = element("div", { id: "list", role: "listbox", tabindex: -1, hidden: "" });
  const status = element("p", { role: "status" });
  const allResults = element("a", { hidden: "" });
  const narrowing = createNarrowing((unwanted) => {
    if (unwanted) input.value = without(input.value, unwanted);
    input.focus();
    changed({});
  });
  const box = element("dialog", {}, form, ...narrowing.rows, list, element("div", { class: "foot" }, status, allResults));
  addApart("searchkit-dialog", box);
  const hand = watchHand(list);

  let program, plain, timer, settings, settingsTimer, pageOverflow;
  let { words, language, theme } = SETTINGS;
  let active = -1;
  let isChosen = false; // by the arrow keys, since the text last changed
  let wantsFirst = false; // Enter came before the answer
  let latest = { address: "", isOpen: false, since: 0, number: 0 }; // the last request
  let shown = { address: "", query: "", since: 0, number: 0 };
  let waitTimers = [];
  let failures = 0;
  let counted = "";
  let takesClicks = source.hasLog;

  const resultsPage = () => narrowing.addTo(withOptions(program, { q: input.value.trim(), partial: "on" }));
  const asked = () => withOptions(resultsPage(), { ps: SHOWN, page: 1, tabs: "on", facet: "category" }).href;

  // Unfinished queries are not logged, so the one that the visitor settles on is sent once more.
  function count() {
    if (!source.hasLog || !shown.query || counted === shown.query) return;
    counted = shown.query;
    fetch(withOptions(program, { q: counted, partial: "on", settled: "on", ps: 1, format: "json" }), { keepalive: true }).catch(() => {});
  }

  function leave() {
    if (Date.now() - shown.since > SETTLED || (list.hidden && shown.address === asked())) count();
  }

  function noteClick({ target, button }) {
    const option = target.closest("a");
    if (!option || button > 1) return;
    count();
    const told = new URLSearchParams({ q: shown.query, url: option.dataset.url, position: String([...list.children].indexOf(option) + 1) });
    if (takesClicks) navigator.sendBeacon(withOptions(program, { view: "click" }), told);
  }

  function activate(index) {
    active = index;
    [...list.children].forEach((option, at) => option.setAttribute("aria-selected", String(at === index)));
    const option = list.children[index];
    option?.scrollIntoView({ block: "nearest" });
    if (option) input.setAttribute("aria-activedescendant", option.id);
    else input.removeAttribute("aria-activedescendant");
  }

  function optionFor(result) {
    const { section, marks, fields } = result;
    const line = (kind, text, ranges) => element("div", { class: kind, dir: directionOf(text) }, ...marked(text, ranges));
    const href = /^https?:/.test(result.url) ? (section || result).url : `${withOptions(resultsPage(), { ch: result.url })}#sk-match`;
    const picture = fields.image ? element("img", { src: fields.image[0], alt: "", referrerpolicy: "no-referrer" }) : "";
    if (picture) picture.addEventListener("error", () => picture.remove());
    return element("a", { role: "option", href, "data-url": result.url, tabindex: -1 }, picture,
      element("div", { class: "text", lang: result.language || "" },
        line("title", result.title, marks.title),
        section ? line("section", section.title, marks.section) : "",
        line("excerpt", result.snippet, marks.snippet)),
      element("div", { class: "price" }, fields.price ? priceOf(fields, language) : "", isSoldOut(fields) ? element("small", {}, words.soldout) : ""));
  }

  // An option that was chosen stays, so that Enter opens what the visitor saw.
  function setOptions(options, first) {
    const chosen = isChosen && list.children[active];
    if (chosen && !options.some((option) => option.href === chosen.href)) options.splice(active, 0, chosen);
    options.forEach((option, at) => (option.id = `result-${at}`));
    list.replaceChildren(...options);
    list.hidden = allResults.hidden = !options.length;
    input.setAttribute("aria-expanded", String(options.length > 0));
    activate(chosen ? options.findIndex((option) => option.href === chosen.href) : first);
  }

  // The list fades while it is of an earlier text, and goes if no answer comes soon.
  function startWaiting() {
    if (waitTimers.length || failures) return;
    list.setAttribute("aria-busy", "true");
    if (status.textContent !== words.waiting) status.textContent = "";
    shown = { ...shown, address: "" };
    waitTimers = [setTimeout(() => (status.textContent = words.waiting), SLOW), setTimeout(() => setOptions([], -1), PATIENCE)];
  }

  // Only an answer to the present text is summed up, or has a result that Enter opens.
  function show(answer, message, request) {
    const isCurrent = request.address === asked();
    waitTimers.splice(0).forEach(clearTimeout);
    list.removeAttribute("aria-busy");
    setOptions((answer?.results || []).map(optionFor), isCurrent ? 0 : -1);
    hand.lift();
    narrowing.show(answer, words, language);
    const query = answer?.results ? new URL(request.address).searchParams.get("q") : "";
    shown = { address: answer ? request.address : "", query, since: Date.now(), number: request.number, mayImprove: Boolean(answer?.better) };
    if (isCurrent || !answer) status.textContent = message;
    else startWaiting();
    // A visitor who finds nothing types on, or leaves, and never settles.
    const missed = answer?.total === 0 && shown;
    if (missed) setTimeout(() => shown === missed && missed.address === asked() && count(), SETTLED);
  }

  function clear() {
    narrowing.forget();
    latest = { address: asked(), isOpen: false, since: 0, number: latest.number + 1 };
    [failures, isChosen] = [0, false];
    show({}, "", latest);
  }

  function summary({ total, corrected, suggestion, has_suggested: hasSuggested }) {
    if (corrected) return `${words.corrected} ${suggestion}`;
    const count = total > 1 ? words.count.replace("{n}", total.toLocaleString(language)) : total ? words.one : words.none;
    return hasSuggested ? `${count}, ${words.also} ${suggestion}` : count;
  }

  function searchIn(milliseconds) {
    timer ??= setTimeout(search, milliseconds);
  }

  // One request at a time spares a CGI server. Each answer is shown, so the list follows the typing.
  async function search() {
    clearTimeout(timer);
    timer = null;
    if (!box.open || !input.value.trim() || shown.address === asked()) return;
    const wait = latest.isOpen ? latest.since + PATIENCE - Date.now() : 0;
    if (wait > 0) return searchIn(wait);
    if (latest.isOpen && latest.address === asked()) return;
    latest = { address: asked(), isOpen: true, since: Date.now(), number: latest.number + 1 };
    const request = latest;
    const [answer] = await Promise.all([source.answer(request.address), within(askForSettings(), PATIENCE)]);
    request.isOpen = false;
    if (request.number < shown.number || (!answer && request !== latest)) return;
    failures = answer ? 0 : failures + 1;
    show(answer, !answer ? words.down : !answer.results ? words.failed : answer.better && !answer.total ? words.waiting : summary(answer), request);
    if (!answer) searchIn(RETRIES[Math.min(failures, RETRIES.length) - 1]);
    else if (request.address !== asked()) search();
    else if (answer.better) improve(answer, request);
    else if (wantsFirst && box.open) submit();
    wantsFirst &&= Boolean(answer);
  }

  // Results that the visitor is reaching for stay where they are, and the new ones go below them.
  async function improve(first, request) {
    const own = shown;
    const isWanted = () => box.open && shown === own && request.address === asked();
    await new Promise((done) => setTimeout(done, LULL));
    const answer = (isWanted() && (await first.better())) || first;
    if (!isWanted()) return;
    if (first.total && (isChosen || hand.isOver())) {
      const others = answer.results.filter(({ url }) => !first.results.some((result) => result.url === url));
      list.append(...others.map((result, at) => Object.assign(optionFor(result), { id: `result-${first.results.length + at}`, ariaSelected: "false" })));
      status.textContent = summary(answer);
    } else show({ ...answer, better: null }, summary(answer), request);
    if (wantsFirst) submit();
  }

  function searchAgain() {
    if (!box.open || !input.value.trim()) return;
    startWaiting();
    search();
  }

  function submit() {
    if (!input.value.trim()) return;
    wantsFirst = !list.children[active] && (shown.address !== asked() || shown.mayImprove);
    if (wantsFirst) search();
    else if (list.children[active]) list.children[active].click();
    else {
      count();
      location.assign(resultsPage());
    }
  }

  function changed(event) {
    wantsFirst = isChosen = false;
    activate(shown.address === asked() ? 0 : -1);
    allResults.href = resultsPage(); // it may be followed before the answer comes
    if (plain) plain.value = input.value;
    if (failures) {
      clearTimeout(timer);
      timer = null;
    }
    if (!input.value.trim()) clear();
    else if (!event.isComposing && shown.address !== asked()) {
      startWaiting();
      searchIn(PAUSE);
    }
  }

  input.addEventListener("input", changed);
  input.addEventListener("compositionend", changed);
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const count = list.children.length;
    if (event.isComposing || event.keyCode === 229) {
      if (event.key === "Enter") event.preventDefault();
    } else if (step && count) {
      event.preventDefault();
      isChosen = true;
      activate(active < 0 ? (step > 0 ? 0 : count - 1) : (active + step + count) % count);
    }
  });
  // The page sees only the host element, so its own shortcuts would take these keys.
  for (const kind of ["keydown", "keyup", "keypress"]) box.addEventListener(kind, (event) => event.stopPropagation());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  list.addEventListener("auxclick", noteClick);
  list.addEventListener("click", (event) => {
    if (!event.target.closest("a")) return;
    noteClick(event);
    if (!(event.ctrlKey || event.metaKey || event.shiftKey)) box.close();
  });
  allResults.addEventListener("click", count);
  closer.addEventListener("click", () => box.close());
  box.addEventListener("mousedown", (event) => event.target === box && box.close());
  box.addEventListener("close", () => {
    if (box.open) return; // it was opened again before this event came
    document.documentElement.style.overflow = pageOverflow;
    pageOverflow = undefined;
    leave();
  });
  addEventListener("pagehide", () => box.open && leave());

  // The site may have changed since the last opening, so nothing of that is shown again.
  function open(target, plainBox, text) {
    if (box.open) return;
    [program, plain] = [target, plainBox];
    narrowing.forget();
    input.value = text || input.value;
    pageOverflow ??= document.documentElement.style.overflow;
    document.documentElement.style.overflow = "hidden";
    takeScheme();
    box.showModal();
    input.focus();
    if (!text) input.select();
    allResults.href = resultsPage();
    clear();
    source.refresh().then((isNew) => isNew && searchAgain());
    askForSettings();
    searchAgain();
  }

  // With no text to search for, these are what tells whether the search is up.
  function askForSettings() {
    settings ??= source.settings(program).then((given) => {
      clearTimeout(settingsTimer);
      if (given?.words) label(given);
      else settings = null;
      if (!input.value.trim()) status.textContent = given ? "" : words.down;
      if (!given) settingsTimer = setTimeout(() => box.open && !input.value.trim() && askForSettings(), RETRIES[1]);
    });
    return settings;
  }

  function takeScheme() {
    box.style.colorScheme = theme === "both" ? siteScheme() : theme;
  }

  function label(given) {
    ({ words, language, theme, clicks: takesClicks = source.hasLog } = given);
    box.lang = language;
    takeScheme();
    for (const each of [box, input, list]) each.setAttribute("aria-label", words.label);
    input.placeholder = words.placeholder;
    closer.textContent = words.close;
    allResults.textContent = words.all;
  }

  label(SETTINGS);
  return { open };
}
