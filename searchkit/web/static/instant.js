/* A search dialog with results as one types. Add it to any page with one tag:
 *
 *   <script src="/cgi-bin/search.cgi?asset=instant.js" defer></script>
 *
 * It opens with / and Ctrl-K, from any element marked data-searchkit, and from the box of a form
 * that goes to the search. If the search does not answer, that form works as it would without it.
 */
(() => {
  "use strict";

  const PAUSE = 80; // milliseconds after a key
  const SETTLED = 1500; // for which a visitor must look at an answer before closing, for it to count
  const SHOWN = 8;
  const own = new URL(document.currentScript.src);
  own.searchParams.delete("asset");
  own.searchParams.delete("v");

  const STYLE = `
    :host { all: initial !important; }
    * { box-sizing: border-box; }
    [hidden] { display: none !important; }
    dialog {
      --paper: light-dark(#fff, #181c22); --ink: light-dark(#1d232c, #e3e7ed); --quiet: light-dark(#566171, #aab3c0);
      --accent: light-dark(#1a56c4, #9bbdff); --panel: light-dark(#eef2f9, #262e3a); --line: light-dark(#dde2ea, #384150);
      width: min(42rem, 100vw - 32px); max-width: none; max-height: 80dvh; margin: 10dvh auto auto; padding: 0;
      border: 1px solid var(--line); border-radius: 14px; background: var(--paper); color: var(--ink);
      box-shadow: 0 24px 64px #0005; font: 16px/1.45 system-ui, sans-serif; overflow: hidden;
    }
    dialog[open] { display: flex; flex-direction: column; }
    dialog::backdrop { background: #10151d88; }
    form { display: flex; flex: none; gap: 10px; align-items: center; padding: 10px 12px 10px 18px; }
    svg { flex: none; width: 20px; fill: none; stroke: var(--quiet); stroke-width: 2.4; stroke-linecap: round; }
    input { flex: 1; min-width: 0; height: 40px; border: 0; outline: 0; background: none; color: inherit; font: inherit; font-size: 18px; }
    ::placeholder { color: var(--quiet); }
    button { min-height: 36px; padding: 0 12px; border: 0; border-radius: 8px; background: var(--panel); color: var(--quiet); font: inherit; font-size: 14px; cursor: pointer; }
    :is(a, button):focus-visible { outline: 2px solid var(--accent); }
    #list { flex: 1; padding: 6px; border-top: 1px solid var(--line); overflow: auto; overscroll-behavior: contain; }
    #list a { display: flex; gap: 12px; padding: 10px 12px; border-radius: 9px; color: inherit; text-decoration: none; }
    #list a:hover { background: color-mix(in srgb, var(--panel) 50%, transparent); }
    #list [aria-selected=true] { background: var(--panel); box-shadow: inset 3px 0 var(--accent); }
    #list img { flex: none; width: 56px; height: 56px; border-radius: 7px; object-fit: cover; }
    .text { flex: 1; min-width: 0; overflow-wrap: anywhere; }
    .title { color: var(--accent); font-weight: 500; }
    .section { font-size: 14px; }
    .section::before { content: "§ " / ""; color: var(--quiet); }
    .excerpt { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden; color: var(--quiet); font-size: 14px; }
    mark { background: none; color: inherit; font-weight: 700; }
    .excerpt mark { color: var(--ink); }
    .foot { display: flex; flex: none; gap: 16px; justify-content: space-between; padding: 0 18px; color: var(--quiet); font-size: 14px; }
    .foot:has(p:not(:empty)) { padding-block: 10px; border-top: 1px solid var(--line); }
    .foot p { margin: 0; overflow-wrap: anywhere; }
    .foot a { flex: none; color: var(--accent); font-weight: 600; }
    @media (max-width: 40em) {
      dialog { width: 100vw; height: 100dvh; max-height: none; margin: 0; border: 0; border-radius: 0; }
    }`;

  let settings; // a promise of the words, the language and the theme
  let isBroken = false;
  let dialog;

  function element(tag, attributes = {}, ...children) {
    const made = /^(svg|path)$/.test(tag)
      ? document.createElementNS("http://www.w3.org/2000/svg", tag)
      : document.createElement(tag);
    Object.entries(attributes).forEach((pair) => made.setAttribute(...pair));
    made.append(...children);
    return made;
  }

  function withOptions(address, options) {
    const target = new URL(address);
    Object.entries(options).forEach((pair) => target.searchParams.set(...pair));
    return target;
  }

  async function json(address) {
    return (await fetch(withOptions(address, { format: "json" }))).json();
  }

  // The marks count characters, where a string's own indexes count UTF-16 units.
  function marked(kind, text, marks) {
    const letters = [...text];
    const leftward = text.match(/[\u0590-\u08ff]/g)?.length;
    const line = element("div", { class: kind, dir: 3 * leftward > letters.length ? "rtl" : "auto" });
    let at = 0;
    for (const [start, end] of marks) {
      line.append(letters.slice(at, start).join(""), element("mark", {}, letters.slice(start, end).join("")));
      at = end;
    }
    line.append(letters.slice(at).join(""));
    return line;
  }

  function createDialog() {
    const input = element("input", {
      role: "combobox", "aria-controls": "list", "aria-expanded": "false", "aria-autocomplete": "list", dir: "auto",
      autocomplete: "off", autocapitalize: "off", spellcheck: "false", enterkeyhint: "search", autofocus: "",
    });
    const icon = element("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" },
      element("path", { d: "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0m11.5 5 5 5" }));
    const closer = element("button", { type: "button" }, "×");
    const form = element("form", { role: "search" }, icon, input, closer);
    const list = element("div", { id: "list", role: "listbox", hidden: "" });
    const status = element("p", { role: "status" });
    const all = element("a", { hidden: "" });
    const box = element("dialog", {}, form, list, element("div", { class: "foot" }, status, all));
    const host = element("searchkit-dialog");
    const sheet = new CSSStyleSheet(); // which a strict Content-Security-Policy allows
    sheet.replaceSync(STYLE);
    host.attachShadow({ mode: "open" }).adoptedStyleSheets = [sheet];
    host.shadowRoot.append(box);
    box.style.colorScheme = "light dark";
    document.body.append(host);

    let program, timer;
    let words = {};
    let language = "en";
    let active = 0;
    let isAsking = false;
    let wantsFirst = false; // Enter came before the answer
    let shown = { address: "", query: "", since: 0 };
    let counted = "";

    const resultsPage = () => withOptions(program, { q: input.value.trim() });
    const asked = () => withOptions(program, { q: input.value.trimStart(), partial: "on", ps: SHOWN, page: 1 }).href;

    // Unfinished queries are not logged, so the one that the visitor settles on is sent once more.
    function count() {
      if (!shown.query || counted === shown.query) return;
      counted = shown.query;
      fetch(withOptions(program, { q: counted, ps: 1, format: "json" }), { keepalive: true }).catch(() => {});
    }

    function activate(index) {
      active = index;
      [...list.children].forEach((option, at) => option.setAttribute("aria-selected", String(at === index)));
      const option = list.children[index];
      option?.scrollIntoView({ block: "nearest" });
      if (option) input.setAttribute("aria-activedescendant", option.id);
      else input.removeAttribute("aria-activedescendant");
    }

    function optionFor(result, at) {
      const { section, marks } = result;
      const isOnWeb = /^https?:/.test(result.url);
      const href = isOnWeb ? (section || result).url : withOptions(resultsPage(), { ch: result.url });
      const [src] = result.fields.image || [];
      const picture = src ? [element("img", { src, alt: "", referrerpolicy: "no-referrer" })] : [];
      picture[0]?.addEventListener("error", () => picture[0].remove());
      return element("a", { id: `result-${at}`, role: "option", href, tabindex: at ? -1 : 0 }, ...picture,
        element("div", { class: "text", lang: result.language || "" },
          marked("title", result.title, marks.title),
          section ? marked("section", section.title, marks.section) : "",
          marked("excerpt", result.snippet, marks.snippet)));
    }

    function show(answer, message = "") {
      const results = answer?.results || [];
      list.replaceChildren(...results.map(optionFor));
      list.hidden = all.hidden = !results.length;
      all.href = resultsPage();
      input.setAttribute("aria-expanded", String(results.length > 0));
      status.textContent = message;
      shown = { address: asked(), query: answer ? input.value.trim() : "", since: Date.now() };
      activate(0);
    }

    function summary({ total, corrected, suggestion }) {
      if (corrected) return `${words.corrected} ${suggestion}`;
      return total > 1 ? words.count.replace("{n}", total.toLocaleString(language)) : total ? words.one : words.none;
    }

    // One request at a time spares a CGI server, and an answer to an earlier text is dropped.
    async function search() {
      if (!input.value.trim()) return show(null);
      if (isAsking) return;
      const address = asked();
      isAsking = true;
      const [answer] = await Promise.all([json(address).catch(() => ({})), settings]);
      isAsking = false;
      if (address !== asked()) return search();
      if (answer.results && !isBroken) show(answer, summary(answer));
      else show(null, words.failed);
      if (wantsFirst && box.open) submit();
    }

    function submit() {
      if (!input.value.trim()) return;
      wantsFirst = shown.address !== asked();
      if (wantsFirst) search();
      else if (list.children[active]) list.children[active].click();
      else location.assign(resultsPage());
    }

    function changed(event) {
      clearTimeout(timer);
      wantsFirst = false;
      all.href = resultsPage(); // it may be followed before the answer comes
      if (!event.isComposing) timer = setTimeout(search, PAUSE);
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
        activate((active + step + count) % count);
      }
    });
    // The page sees only the host element, so its own shortcuts would take these keys.
    for (const kind of ["keydown", "keyup", "keypress"]) box.addEventListener(kind, (event) => event.stopPropagation());
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      submit();
    });
    list.addEventListener("auxclick", count);
    list.addEventListener("click", (event) => {
      if (!event.target.closest("a")) return;
      count();
      if (!(event.ctrlKey || event.metaKey || event.shiftKey)) box.close();
    });
    all.addEventListener("click", () => (counted = input.value.trim())); // the results page counts it
    closer.addEventListener("click", () => box.close());
    box.addEventListener("mousedown", (event) => event.target === box && box.close());
    box.addEventListener("close", () => Date.now() - shown.since > SETTLED && count());

    function open(target, text) {
      if (box.open) return;
      program = target;
      input.value = text || input.value;
      box.showModal();
      input.focus();
      if (!text) input.select();
      all.href = resultsPage();
      if (shown.address !== asked()) search();
    }

    function label(given) {
      ({ words, language } = given);
      box.lang = language;
      box.style.colorScheme = given.theme === "both" ? "light dark" : given.theme;
      for (const each of [box, input, list]) each.setAttribute("aria-label", words.label);
      input.placeholder = words.placeholder;
      closer.textContent = words.close;
      all.textContent = words.all;
    }

    function giveUp(plain) {
      isBroken = true;
      if (!box.open) return;
      box.close();
      if (!plain) return location.assign(resultsPage());
      plain.value = input.value;
      plain.focus();
    }

    return { open, label, giveUp };
  }

  function actionOf(form) {
    return new URL(form.getAttribute("action") || "", document.baseURI);
  }

  function goesToSearch(form) {
    const action = actionOf(form);
    const here = new URL(".", own);
    return (action.pathname.endsWith(".cgi") || action.pathname === here.pathname) && new URL(".", action).href === here.href;
  }

  function isBox(input) {
    if (!input.matches?.("input") || input.closest(".sk")) return false;
    return input.matches("[data-searchkit]") || (input.name === "q" && input.form && goesToSearch(input.form));
  }

  function open(plain, text = "") {
    const form = plain?.form;
    const program = form && goesToSearch(form) ? actionOf(form) : new URL(own);
    for (const [name, value] of form && goesToSearch(form) ? new FormData(form) : []) {
      if (name !== "q" && value) program.searchParams.append(name, value);
    }
    dialog ??= createDialog();
    settings ??= json(withOptions(program, { view: "instant" })).then(dialog.label).catch(() => dialog.giveUp(plain));
    dialog.open(program, text);
  }

  if (!window.HTMLDialogElement || !document.adoptedStyleSheets || !CSS.supports("color", "light-dark(red, red)")) return;

  const firstBox = () => [...document.querySelectorAll("input")].find(isBox);

  document.addEventListener("click", (event) => {
    const target = isBox(event.target) ? event.target : event.target.closest?.("[data-searchkit]:not(input)");
    if (!target || (isBroken && target.matches("input, a[href]"))) return;
    event.preventDefault();
    if (isBroken) location.assign(own);
    else if (isBox(target)) open(target, target.value);
    else open(null);
  });
  // Tabbing through the box does not open the dialog, and typing in it does.
  for (const kind of ["input", "compositionend"]) {
    document.addEventListener(kind, ({ target, isComposing }) => {
      if (!isBroken && !isComposing && isBox(target) && target.value) open(target, target.value);
    });
  }
  document.addEventListener("keydown", (event) => {
    const [target] = event.composedPath();
    const isTyping = target.isContentEditable || target.matches?.("input, textarea, select");
    const isCommand = event.ctrlKey || event.metaKey;
    const isWanted = isCommand ? event.key?.toLowerCase() === "k" && !event.shiftKey : event.key === "/" && !isTyping;
    if (!isWanted || event.altKey || event.defaultPrevented || isBroken) return;
    event.preventDefault();
    open(firstBox());
  });
})();
