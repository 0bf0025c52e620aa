/* A search dialog with results as one types. Add it to any page with one tag:
 *
 *   <script src="/cgi-bin/search.cgi?asset=instant.js" defer></script>
 *
 * It opens with / and Ctrl-K, from any element marked data-searchkit, and from the box of a form
 * that goes to the search. If the search does not answer, it says so and tries again.
 */
(() => {
  "use strict";

  const PAUSE = 80; // milliseconds after a key
  const PATIENCE = 1500; // for an answer, before newer text is sent beside it
  const SLOW = 400; // after which a first answer is said to be on its way
  const TIMEOUT = 8000;
  const RETRIES = [1000, 2000, 4000, 8000];
  const SETTLED = 1500; // for which a visitor must look at an answer before closing, for it to count
  const SHOWN = 8;
  // `static` puts its words here, by language. The answers then come from searchkit.js beside this.
  const STATIC_WORDS = null;
  const own = new URL(STATIC_WORDS ? "index.html" : "", /** @type {HTMLScriptElement} */ (document.currentScript).src);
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
    .price { flex: none; font-weight: 600; }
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

  // Until the search has given its own.
  const SETTINGS = {
    language: "en",
    theme: "both",
    words: {
      label: "Search", placeholder: "Search…", close: "Close", all: "All results", count: "{n} results", one: "1 result",
      none: "Nothing was found", corrected: "Results for", also: "also for", failed: "Press Enter to search.",
      down: "The search does not answer. Trying again…",
    },
  };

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

  // Gives nothing if the search is down, and an empty object if only its own page can say more,
  // as when it wants a login, or does not answer this origin.
  async function json(address) {
    const signal = AbortSignal.timeout(TIMEOUT);
    try {
      const response = await fetch(withOptions(address, { format: "json" }), { signal });
      return response.status >= 500 ? null : response.ok ? await response.json() : {};
    } catch {
      if (own.origin === location.origin) return null;
      const probe = fetch(withOptions(own, { view: "instant" }), { mode: "no-cors", signal });
      return probe.then(() => ({}), () => null);
    }
  }

  let engine;
  function loadEngine() {
    // A browser remembers a module that failed, so a later try has another address.
    engine ??= import(new URL("searchkit.js", own) + (engine === null ? `?at=${Date.now()}` : ""));
    return engine.catch((error) => {
      engine = null;
      throw error;
    });
  }

  async function staticAnswer(address) {
    const asked = new URL(address).searchParams;
    const options = { limit: SHOWN, partial: true, filters: asked.getAll("f"), prefer_lang: asked.get("pl") ?? navigator.languages.join() };
    try {
      return await (await loadEngine()).search(asked.get("q"), options);
    } catch (error) {
      return error.name === "QueryError" ? {} : null;
    }
  }

  async function staticSettings() {
    loadEngine().then(({ prepare }) => prepare()).catch(() => {});
    const language = [document.documentElement.lang.split("-")[0], ...Object.keys(STATIC_WORDS)].find((code) => STATIC_WORDS[code]);
    return { language, words: STATIC_WORDS[language], theme: "both", clicks: false };
  }

  const source = STATIC_WORDS
    ? { answer: staticAnswer, settings: staticSettings }
    : { answer: json, settings: (program) => json(withOptions(program, { view: "instant" })) };

  function priceOf({ price, currency: [currency = ""] = [] }, language) {
    const isCode = /^[A-Z]{3}$/.test(currency);
    /** @type {Intl.NumberFormatOptions} */
    const form = isCode ? { style: "currency", currency } : { minimumFractionDigits: /[¥￥]/.test(currency) ? 0 : 2 };
    const ends = new Set([Math.min(...price), Math.max(...price)]);
    const formOf = (amount) => (amount && Math.abs(amount) < 1 ? { ...form, maximumFractionDigits: 8 } : form);
    return [...ends].map((amount) => (isCode ? "" : currency) + amount.toLocaleString(language, formOf(amount))).join(" – ");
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
    const list = element("div", { id: "list", role: "listbox", tabindex: -1, hidden: "" });
    const status = element("p", { role: "status" });
    const all = element("a", { hidden: "" });
    const box = element("dialog", {}, form, list, element("div", { class: "foot" }, status, all));
    const host = element("searchkit-dialog");
    const sheet = new CSSStyleSheet(); // which a strict Content-Security-Policy allows
    sheet.replaceSync(STYLE);
    host.attachShadow({ mode: "open" }).adoptedStyleSheets = [sheet];
    host.shadowRoot.append(box);
    document.body.append(host);

    let program, plain, timer, settings, pageOverflow;
    let { words, language } = SETTINGS;
    let active = -1;
    let isChosen = false; // by the arrow keys, since the text last changed
    let wantsFirst = false; // Enter came before the answer
    let latest = { address: "", isOpen: false, since: 0, number: 0 }; // the last request
    let shown = { address: "", query: "", since: 0, number: 0 };
    let failures = 0;
    let counted = "";
    let takesClicks = !STATIC_WORDS;

    const resultsPage = () => withOptions(program, { q: input.value.trim(), partial: "on" });
    const asked = () => withOptions(resultsPage(), { ps: SHOWN, page: 1 }).href;

    // Unfinished queries are not logged, so the one that the visitor settles on is sent once more.
    function count() {
      if (STATIC_WORDS || !shown.query || counted === shown.query) return;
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

    function optionFor(result, at) {
      const { section, marks } = result;
      const isOnWeb = /^https?:/.test(result.url);
      const href = isOnWeb ? (section || result).url : withOptions(resultsPage(), { ch: result.url });
      const [src] = result.fields.image || [];
      const picture = src ? [element("img", { src, alt: "", referrerpolicy: "no-referrer" })] : [];
      picture[0]?.addEventListener("error", () => picture[0].remove());
      return element("a", { id: `result-${at}`, role: "option", href, "data-url": result.url, tabindex: -1 }, ...picture,
        element("div", { class: "text", lang: result.language || "" },
          marked("title", result.title, marks.title),
          section ? marked("section", section.title, marks.section) : "",
          marked("excerpt", result.snippet, marks.snippet)),
        result.fields.price ? element("div", { class: "price" }, priceOf(result.fields, language)) : "");
    }

    // Only an answer to the present text has a result that Enter opens, unless one was chosen.
    function show(answer, message, request) {
      const chosen = isChosen && list.children[active];
      const options = (answer?.results || []).map(optionFor);
      const isCurrent = request.address === asked();
      if (chosen && !options.some((option) => option.href === chosen.href)) options.splice(active, 0, chosen);
      options.forEach((option, at) => (option.id = `result-${at}`));
      list.replaceChildren(...options);
      list.hidden = all.hidden = !options.length;
      input.setAttribute("aria-expanded", String(options.length > 0));
      status.textContent = message;
      const query = answer?.results ? new URL(request.address).searchParams.get("q") : "";
      shown = { address: answer ? request.address : "", query, since: Date.now(), number: request.number };
      // A visitor who finds nothing types on, or leaves, and never settles.
      const missed = answer?.total === 0 && shown;
      if (missed) setTimeout(() => shown === missed && missed.address === asked() && count(), SETTLED);
      activate(chosen ? options.findIndex((option) => option.href === chosen.href) : isCurrent ? 0 : -1);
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
      if (!box.open || shown.address === asked()) return;
      if (!input.value.trim()) return show({}, "", (latest = { address: asked(), isOpen: false, since: 0, number: latest.number + 1 }));
      const wait = latest.isOpen ? latest.since + PATIENCE - Date.now() : 0;
      if (wait > 0) return searchIn(wait);
      if (latest.isOpen && latest.address === asked()) return;
      latest = { address: asked(), isOpen: true, since: Date.now(), number: latest.number + 1 };
      const request = latest;
      setTimeout(() => request.isOpen && (status.textContent ||= "…"), SLOW);
      const labelled = Promise.race([askForSettings(), new Promise((done) => setTimeout(done, PATIENCE))]);
      const [answer] = await Promise.all([source.answer(request.address), labelled]);
      request.isOpen = false;
      if (request.number < shown.number || (!answer && request !== latest)) return;
      show(answer, answer ? (answer.results ? summary(answer) : words.failed) : words.down, request);
      failures = answer ? 0 : failures + 1;
      if (!answer) searchIn(RETRIES[Math.min(failures, RETRIES.length) - 1]);
      else if (request.address !== asked()) search();
      else if (wantsFirst && box.open) submit();
      wantsFirst &&= Boolean(answer);
    }

    function submit() {
      if (!input.value.trim()) return;
      wantsFirst = !list.children[active] && shown.address !== asked();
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
      all.href = resultsPage(); // it may be followed before the answer comes
      if (plain) plain.value = input.value;
      if (failures) {
        clearTimeout(timer);
        timer = null;
      }
      if (!event.isComposing) searchIn(PAUSE);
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
    all.addEventListener("click", count);
    closer.addEventListener("click", () => box.close());
    box.addEventListener("mousedown", (event) => event.target === box && box.close());
    box.addEventListener("close", () => {
      document.documentElement.style.overflow = pageOverflow;
      leave();
    });
    addEventListener("pagehide", () => box.open && leave());

    function open(target, plainBox, text) {
      if (box.open) return;
      [program, plain] = [target, plainBox];
      input.value = text || input.value;
      pageOverflow = document.documentElement.style.overflow;
      document.documentElement.style.overflow = "hidden";
      box.showModal();
      input.focus();
      if (!text) input.select();
      all.href = resultsPage();
      askForSettings();
      search();
    }

    function askForSettings() {
      settings ??= source.settings(program).then((given) => {
        if (given?.words) return label(given);
        settings = null;
        if (!given && !input.value.trim()) status.textContent = words.down;
      });
      return settings;
    }

    function label(given) {
      ({ words, language, clicks: takesClicks = true } = given);
      box.lang = language;
      box.style.colorScheme = given.theme === "both" ? "light dark" : given.theme;
      for (const each of [box, input, list]) each.setAttribute("aria-label", words.label);
      input.placeholder = words.placeholder;
      closer.textContent = words.close;
      all.textContent = words.all;
    }

    label(SETTINGS);
    return { open };
  }

  function actionOf(form) {
    return new URL(form.getAttribute("action") || "", document.baseURI);
  }

  function goesToSearch(form) {
    const action = actionOf(form);
    const here = new URL(".", own);
    return (action.pathname.endsWith(".cgi") || [here.pathname, own.pathname].includes(action.pathname)) && new URL(".", action).href === here.href;
  }

  function isBox(input) {
    if (!input.matches?.("input") || input.closest(".sk")) return false;
    return input.matches("[data-searchkit]") || (input.name === "q" && input.form && goesToSearch(input.form));
  }

  function open(plain, text = "") {
    const form = plain?.form;
    const program = form && goesToSearch(form) ? actionOf(form) : new URL(own);
    for (const [name, value] of form && goesToSearch(form) ? new FormData(form) : []) {
      if (name !== "q" && value) program.searchParams.append(name, String(value));
    }
    const { lang } = document.documentElement;
    if (lang && !program.searchParams.has("pl")) program.searchParams.set("pl", lang);
    dialog ??= createDialog();
    dialog.open(program, plain, text);
  }

  if (!window.HTMLDialogElement || !document.adoptedStyleSheets || !CSS.supports("color", "light-dark(red, red)")) return;

  const firstBox = () => [...document.querySelectorAll("input")].find(isBox);

  document.addEventListener("click", (event) => {
    const clicked = /** @type {HTMLInputElement} */ (event.target);
    const target = isBox(clicked) ? clicked : clicked.closest?.("[data-searchkit]:not(input)");
    if (!target) return;
    event.preventDefault();
    if (isBox(target)) open(target, clicked.value);
    else open(null);
  });
  // Tabbing through the box does not open the dialog, and typing in it does.
  for (const kind of ["input", "compositionend"]) {
    document.addEventListener(kind, (/** @type {InputEvent} */ { target, isComposing }) => {
      const box = /** @type {HTMLInputElement} */ (target);
      if (!isComposing && isBox(box) && box.value) open(box, box.value);
    });
  }
  document.addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.composedPath()[0]);
    const isTyping = target.isContentEditable || target.matches?.("input, textarea, select");
    const isCommand = event.ctrlKey || event.metaKey;
    const isWanted = isCommand ? event.key?.toLowerCase() === "k" && !event.shiftKey : event.key === "/" && !isTyping;
    if (!isWanted || event.altKey || event.defaultPrevented) return;
    event.preventDefault();
    open(firstBox());
  });
})();
