/* Completions as you type, as an ARIA combobox. Add it to any page with one tag:
 *
 *   <script src="/cgi-bin/search.cgi?asset=suggest.js" defer></script>
 *
 * It serves each input marked data-searchkit, and the input named q of each form that goes to the
 * search. The attribute's value names the list for screen readers.
 * It styles itself through the DOM, which a strict Content-Security-Policy allows.
 */

import { enhanceResults } from "./controls.js";
import { actionOf, all, goesTo, schemeAround, whenParsed } from "./site.js";

const PAUSE = 90;
const program = new URL(/** @type {HTMLScriptElement} */ (document.currentScript).src);
program.search = "";

function attach(input, number) {
  // A page's rules for lists must not reach it, and in the top layer nothing can cut it off.
  const list = document.createElement("sk-completions");
  let active = -1;
  let timer;
  let pending;

  list.id = `sk-completions-${number}`;
  list.popover = "manual";
  list.hidden = true;
  list.setAttribute("role", "listbox");
  list.setAttribute("aria-label", input.dataset.searchkit || "Completions");
  list.style.cssText =
    "position:fixed;inset:auto;z-index:1000;box-sizing:border-box;margin:0;padding:.3em;overflow:auto;" +
    "text-align:start;border-radius:.7em;box-shadow:0 6px 24px #0003;display:none!important;" +
    "border:1px solid var(--sk-line,GrayText);background:var(--sk-paper,Canvas);color:var(--_ink,CanvasText)";
  input.after(list);
  input.autocomplete = "off";
  input.setAttribute("role", "combobox");
  input.setAttribute("aria-autocomplete", "list");
  input.setAttribute("aria-controls", list.id);
  input.setAttribute("aria-expanded", "false");

  function activate(index) {
    active = index;
    [...list.children].forEach((/** @type {HTMLElement} */ option, at) => {
      option.setAttribute("aria-selected", String(at === index));
      option.style.background = at === index ? "var(--_accent,Highlight)" : "";
      option.style.color = at === index ? "var(--sk-on-accent,var(--sk-paper,HighlightText))" : "";
    });
    if (index < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", list.children[index].id);
  }

  function place() {
    if (list.hidden) return;
    const box = (input.closest(".sk-box") || input).getBoundingClientRect();
    const width = document.documentElement.clientWidth;
    list.style.top = `${box.bottom + 4}px`;
    list.style.minWidth = `${box.width}px`;
    list.style.maxWidth = `${width - 8}px`;
    list.style.maxHeight = `${Math.max(innerHeight - box.bottom - 12, 100)}px`;
    list.style.left = `${Math.max(Math.min(box.left, width - list.offsetWidth - 4), 0)}px`;
  }

  function open(shown) {
    list.hidden = !shown;
    input.setAttribute("aria-expanded", String(shown));
    activate(-1);
    list.style.setProperty("display", shown ? "block" : "none", "important");
    list.togglePopover?.(shown);
    place();
  }

  function close() {
    clearTimeout(timer);
    pending?.abort();
    open(false);
  }

  function pick(option) {
    close();
    if (option.dataset.url) return location.assign(option.dataset.url);
    input.value = option.textContent;
    input.form?.requestSubmit();
  }

  // The pointer only tints an option. What Enter searches is for the keys alone to change.
  function optionFor(text, at, url) {
    const option = document.createElement("sk-completion");
    const tint = (colour) => () => at === active || (option.style.background = colour);
    option.id = `${list.id}-${at}`;
    option.textContent = text;
    option.dir = "auto";
    option.dataset.url = url;
    option.setAttribute("role", "option");
    option.style.cssText = "display:block;padding:.45em .7em;border-radius:.45em;cursor:pointer";
    option.style.fontWeight = url ? "600" : "";
    option.addEventListener("mousemove", tint("#8883"));
    option.addEventListener("mouseleave", tint(""));
    option.addEventListener("click", () => pick(option));
    return option;
  }

  // The form's own program and options decide what is offered.
  function address() {
    const { form } = input;
    const target = form && goesTo(program, form) ? actionOf(form) : new URL(program);
    target.search = String(new URLSearchParams(form ? [...new FormData(form)].map((pair) => pair.map(String)) : ""));
    ["format", "save", "in"].forEach((name) => target.searchParams.delete(name));
    Object.entries({ view: "suggest", urls: "on", q: input.value }).forEach((pair) => target.searchParams.set(...pair));
    return target;
  }

  async function complete() {
    pending?.abort();
    pending = new AbortController();
    try {
      const [, completions, , urls] = await (await fetch(address(), { signal: pending.signal })).json();
      list.replaceChildren(...completions.map((text, at) => optionFor(text, at, urls[at])));
      open(completions.length > 0 && document.activeElement === input);
    } catch (error) {
      // The form works without completions.
      if (error.name !== "AbortError") open(false);
    }
  }

  input.addEventListener("input", () => {
    clearTimeout(timer);
    activate(-1);
    if (input.value.trim()) timer = setTimeout(complete, PAUSE);
    else close();
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (list.hidden) {
      if (step === 1 && input.value.trim()) complete();
      return;
    }
    // The typed text is a stop of its own, between the last completion and the first.
    const stops = list.children.length + 1;
    if (step) activate(((active + 1 + step + stops) % stops) - 1);
    else if (event.key === "Enter" && active >= 0) pick(list.children[active]);
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault());
  addEventListener("scroll", place, true);
  addEventListener("resize", place);
}

function reportClicks() {
  const [results] = all(".sk-results[data-clicks]:not([data-clicks=''])");
  for (const kind of ["click", "auxclick"]) {
    results?.addEventListener(kind, ({ target, button }) => {
      const result = target.closest("h2 a, .sk-section a")?.closest("[data-url]");
      if (!result || button > 1) return;
      navigator.sendBeacon(results.dataset.clicks, new URLSearchParams({ q: results.dataset.query, ...result.dataset }));
    });
  }
}

// Between a site's own includes, the results are as dark as the site is, also after its switch is used.
function followSiteScheme() {
  const [results] = all(".sk");
  const root = document.documentElement;
  function follow() {
    root.classList.remove("sk-light", "sk-dark");
    const scheme = schemeAround(results.parentElement);
    if (scheme) root.classList.add(`sk-${scheme}`);
    switches.takeRecords();
  }
  const switches = new MutationObserver(follow);
  if (!results) return;
  for (const each of [root, document.body]) switches.observe(each, { attributes: true });
  document.body.addEventListener("transitionend", ({ target }) => target === document.body && follow());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", follow);
  follow();
}

function start() {
  all("input[data-searchkit], input[name=q]")
    .filter((input) => "searchkit" in input.dataset || (input.form && goesTo(program, input.form)))
    .filter((input) => input.type !== "hidden" && !input.hasAttribute("aria-controls"))
    .filter((input) => !input.closest(".sk-advanced")) // the list would cover the options
    .forEach(attach);
  enhanceResults();
  reportClicks();
  followSiteScheme();
}

whenParsed(start);
