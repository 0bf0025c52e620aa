/* The look of the dialog, and of the button that opens it. */

export const DIALOG_STYLE = `
  :host { all: initial !important; }
  * { box-sizing: border-box; }
  [hidden] { display: none !important; }
  dialog, .opener {
    --paper: light-dark(#fff, #181c22); --ink: light-dark(#1d232c, #e3e7ed); --quiet: light-dark(#566171, #aab3c0);
    --accent: light-dark(#1a56c4, #9bbdff); --panel: light-dark(#eef2f9, #262e3a); --line: light-dark(#dde2ea, #384150);
  }
  dialog {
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
  #list[aria-busy=true] { opacity: .45; transition: opacity .1s .25s; }
  #list a { display: flex; gap: 12px; padding: 10px 12px; border-radius: 9px; color: inherit; text-decoration: none; }
  #list a:hover { background: color-mix(in srgb, var(--panel) 50%, transparent); }
  #list [aria-selected=true] { background: var(--panel); box-shadow: inset 3px 0 var(--accent); }
  #list img { flex: none; width: 56px; height: 56px; border-radius: 7px; object-fit: cover; }
  .text { flex: 1; min-width: 0; overflow-wrap: anywhere; }
  .title { color: var(--accent); font-weight: 500; }
  .price { flex: none; font-weight: 600; text-align: end; }
  .price:empty { display: none; }
  .price small { display: block; color: var(--quiet); }
  .tabs, .chips { display: flex; flex: none; gap: 6px; padding: 2px 12px 8px; overflow-x: auto; scrollbar-width: thin; }
  .tabs { flex-wrap: wrap; }
  :is(.tabs, .chips) button { flex: none; color: var(--ink); white-space: nowrap; }
  :is(.tabs, .chips) span { color: var(--quiet); font-weight: 400; }
  .tabs button:not([aria-pressed=true]) { background: none; }
  .tabs [aria-pressed=true] { color: var(--accent); font-weight: 600; }
  .chips button { border: 1px solid var(--line); border-radius: 18px; }
  .chips [aria-pressed=true] { border-color: var(--accent); }
  .chips [aria-pressed=true]::after { content: " ×" / ""; }
  .section { font-size: 14px; }
  .section::before { content: "§ " / ""; color: var(--quiet); }
  .excerpt { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden; color: var(--quiet); font-size: 14px; }
  mark { background: none; color: inherit; font-weight: 700; }
  .excerpt mark { color: var(--ink); }
  .foot { display: flex; flex: none; gap: 16px; justify-content: space-between; padding: 0 18px; color: var(--quiet); font-size: 14px; }
  .foot:has(p:not(:empty)) { padding-block: 10px; border-top: 1px solid var(--line); }
  .foot p { margin: 0; overflow-wrap: anywhere; }
  .foot a { flex: none; color: var(--accent); font-weight: 600; }
  .opener {
    position: fixed; z-index: 9999; inset: auto 16px 16px auto; display: flex; gap: 8px; align-items: center; min-height: 48px; padding: 0 18px;
    border: 1px solid var(--line); border-radius: 24px; background: var(--paper); color: var(--ink); box-shadow: 0 4px 16px #0004;
    font: 600 16px system-ui, sans-serif;
  }
  @media print { .opener { display: none; } }
  @media (max-width: 40em) {
    dialog { width: 100vw; height: 100dvh; max-height: none; margin: 0; border: 0; border-radius: 0; }
  }`;
