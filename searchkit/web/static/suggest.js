/* Completions as you type, as an ARIA combobox. Add it to any page with one tag:
 *
 *   <script src="/cgi-bin/search.cgi?asset=suggest.js" defer></script>
 *
 * It serves each input marked data-searchkit, and the input named q of each form that goes to the
 * search. The attribute's value names the list for screen readers.
 * It styles itself through the DOM, which a strict Content-Security-Policy allows.
 */
(() => {
  "use strict";
  const PAUSE = 90;
  const program = new URL(document.currentScript.src);
  program.search = "";

  function attach(input, number) {
    const list = document.createElement("ul");
    let active = -1;
    let timer;
    let pending;

    list.id = `sk-completions-${number}`;
    list.hidden = true;
    list.setAttribute("role", "listbox");
    list.setAttribute("aria-label", input.dataset.searchkit || "Completions");
    list.style.cssText =
      "position:absolute;z-index:1000;box-sizing:border-box;margin:0;padding:.3em;list-style:none;" +
      "text-align:start;border-radius:.7em;box-shadow:0 6px 24px #0003;" +
      "border:1px solid var(--sk-line,GrayText);background:var(--sk-paper,Canvas);color:var(--sk-ink,CanvasText)";
    input.after(list);
    input.autocomplete = "off";
    input.setAttribute("role", "combobox");
    input.setAttribute("aria-autocomplete", "list");
    input.setAttribute("aria-controls", list.id);
    input.setAttribute("aria-expanded", "false");

    function activate(index) {
      active = index;
      [...list.children].forEach((option, at) => {
        option.setAttribute("aria-selected", String(at === index));
        option.style.background = at === index ? "var(--sk-accent,Highlight)" : "";
        option.style.color = at === index ? "var(--sk-on-accent,HighlightText)" : "";
      });
      if (index < 0) input.removeAttribute("aria-activedescendant");
      else input.setAttribute("aria-activedescendant", list.children[index].id);
    }

    function open(shown) {
      list.hidden = !shown;
      input.setAttribute("aria-expanded", String(shown));
      activate(-1);
      if (!shown) return;
      const framed = input.parentElement.classList.contains("sk-box");
      list.style.top = `${input.offsetTop + input.offsetHeight + (framed ? 10 : 2)}px`;
      list.style.left = framed ? "0" : `${input.offsetLeft}px`;
      list.style.minWidth = framed ? "100%" : `${input.offsetWidth}px`;
    }

    function close() {
      clearTimeout(timer);
      pending?.abort();
      open(false);
    }

    function pick(option) {
      input.value = option.textContent;
      close();
      input.form?.requestSubmit();
    }

    function optionFor(text, at) {
      const option = document.createElement("li");
      option.id = `${list.id}-${at}`;
      option.textContent = text;
      option.dir = "auto";
      option.setAttribute("role", "option");
      option.style.cssText = "padding:.45em .7em;border-radius:.45em;cursor:pointer";
      option.addEventListener("mousemove", () => activate(at));
      option.addEventListener("click", () => pick(option));
      return option;
    }

    async function complete() {
      pending?.abort();
      pending = new AbortController();
      try {
        const address = `${program}?view=suggest&q=${encodeURIComponent(input.value)}`;
        const [, completions] = await (await fetch(address, { signal: pending.signal })).json();
        list.replaceChildren(...completions.map(optionFor));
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
    list.addEventListener("mouseleave", () => activate(-1));
  }

  function goesToSearch(form) {
    const action = new URL(form.getAttribute("action") || "", document.baseURI);
    const here = new URL(".", program);
    const isProgram = action.pathname.endsWith(".cgi") || action.pathname === here.pathname;
    return isProgram && new URL(".", action).href === here.href;
  }

  function start() {
    [...document.querySelectorAll("input[data-searchkit], input[name=q]")]
      .filter((input) => "searchkit" in input.dataset || (input.form && goesToSearch(input.form)))
      .filter((input) => input.type !== "hidden" && !input.hasAttribute("aria-controls"))
      .forEach(attach);
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
})();
