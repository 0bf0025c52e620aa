/* A search dialog with results as one types. Add it to any page with one tag:
 *
 *   <script src="/cgi-bin/search.cgi?asset=instant.js" defer></script>
 *
 * It opens with / and Ctrl-K, from any element marked data-searchkit, and from the box of a form
 * that goes to the search. A static search also takes over a theme's own box, or adds a button.
 */

import { addApart, createDialog, magnifier, siteScheme } from "./dialog.js";
import { element } from "./drawing.js";
import { actionOf, all, goesTo, whenParsed } from "./site.js";
import { programSource, staticSource } from "./sources.js";

// `static` puts its words here, by language. The answers then come from searchkit.js beside this.
const STATIC_WORDS = null;
const script = /** @type {HTMLScriptElement} */ (document.currentScript);
const own = new URL(STATIC_WORDS ? "index.html" : "", script.src);
own.searchParams.delete("asset");
own.searchParams.delete("v");
const source = STATIC_WORDS ? staticSource(own, STATIC_WORDS) : programSource(own);
const keepsToMarked = !STATIC_WORDS || script.dataset.openers === "marked";
const TEXT_BOX = "input:is(:not([type]), [type=text], [type=search])";
// A Bootstrap theme keeps its box in a dialog of its own, as MkDocs's does.
const THEMES_OPENER = "[data-bs-toggle=modal][data-bs-target*=search i]";
let dialog;

function isThemesBox(input) {
  if (keepsToMarked || !input.matches(TEXT_BOX)) return false;
  const action = input.form?.getAttribute("action") && actionOf(input.form);
  if (action && action.origin !== location.origin) return false;
  return Boolean(input.closest("search, [role=search]")) || /\/search(\.\w+|\/(index\.html)?)?$/.test(action?.pathname);
}

function isBox(input) {
  if (!input.matches?.("input") || input.closest(".sk")) return false;
  return input.matches("[data-searchkit]") || (input.name === "q" && input.form && goesTo(own, input.form)) || isThemesBox(input);
}

function openDialog(plain, text = "") {
  const form = plain?.form && goesTo(own, plain.form) ? plain.form : null;
  const program = form ? actionOf(form) : new URL(own);
  for (const [name, value] of form ? new FormData(form) : []) {
    if (name !== "q" && value) program.searchParams.append(name, String(value));
  }
  // A program gets the browser's languages in a header.
  const languages = document.documentElement.lang || (STATIC_WORDS && navigator.languages.join());
  if (languages && !program.searchParams.has("pl")) program.searchParams.set("pl", languages);
  dialog ??= createDialog(source);
  dialog.open(program, plain, text);
}

function listen() {
  addEventListener("click", (event) => {
    if (keepsToMarked || !/** @type {Element} */ (event.target).closest?.(THEMES_OPENER)) return;
    event.preventDefault();
    event.stopPropagation();
    openDialog(null);
  }, { capture: true });
  document.addEventListener("click", (event) => {
    const clicked = /** @type {HTMLInputElement} */ (event.target);
    const target = isBox(clicked) ? clicked : clicked.closest?.("[data-searchkit]:not(input)");
    if (!target) return;
    event.preventDefault();
    if (isBox(target)) openDialog(target, clicked.value);
    else openDialog(null);
  });
  // Tabbing through the box does not open the dialog, and typing in it does.
  for (const kind of ["input", "compositionend"]) {
    document.addEventListener(kind, (/** @type {InputEvent} */ { target, isComposing }) => {
      const box = /** @type {HTMLInputElement} */ (target);
      if (!isComposing && isBox(box) && box.value) openDialog(box, box.value);
    });
  }
  document.addEventListener("submit", (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    const box = !goesTo(own, form) && [...form.querySelectorAll("input")].find((input) => isBox(input) && isThemesBox(input));
    if (!box) return;
    event.preventDefault();
    openDialog(box, box.value);
  });
  document.addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.composedPath()[0]);
    const isTyping = target.matches?.(":read-write");
    const isCommand = event.ctrlKey || event.metaKey;
    const isWanted = isCommand ? event.key?.toLowerCase() === "k" && !event.shiftKey : event.key === "/" && !isTyping;
    if (!isWanted || event.altKey || event.defaultPrevented) return;
    event.preventDefault();
    openDialog(all("input").find(isBox));
  });
}

// A theme may hide its box on a phone, or move it off the screen.
function isInSight(opener) {
  const { left, right, width } = opener.getBoundingClientRect();
  return width > 1 && right > 0 && left < innerWidth && opener.checkVisibility({ visibilityProperty: true, opacityProperty: true });
}

async function addButton() {
  const { words, language } = await source.settings();
  const button = element("button", { class: "opener", lang: language, hidden: "" }, magnifier(), words.label);
  button.addEventListener("click", () => openDialog(null));
  addApart("searchkit-button", button);
  function showIfNeeded() {
    button.hidden = [...all("input").filter(isBox), ...all(`[data-searchkit], ${THEMES_OPENER}`)].some(isInSight);
    button.style.colorScheme = siteScheme();
  }
  new ResizeObserver(showIfNeeded).observe(document.documentElement);
  document.addEventListener("transitionend", ({ target }) => /** @type {Element} */ (target).querySelector("input") && showIfNeeded());
}

if (window.HTMLDialogElement && document.adoptedStyleSheets && CSS.supports("color", "light-dark(red, red)")) {
  listen();
  if (!keepsToMarked) whenParsed(addButton);
}
