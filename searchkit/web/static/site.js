/* Looks at the page of the site that a script runs in: its forms, its language and its colours. */

/** @type {(selector: string) => any[]} */
export const all = (selector) => [...document.querySelectorAll(selector)];

/** @param {() => void} start */
export function whenParsed(start) {
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
}

/** @param {HTMLFormElement} form */
export function actionOf(form) {
  return new URL(form.getAttribute("action") || "", document.baseURI);
}

/** Tells whether a form goes to this search, or to another front end beside it.
 * @type {(search: URL, form: HTMLFormElement) => boolean} */
export function goesTo(search, form) {
  const [action, folder] = [actionOf(form), new URL(".", search)];
  const isProgram = action.pathname.endsWith(".cgi") || [folder.pathname, search.pathname].includes(action.pathname);
  return isProgram && new URL(".", action).href === folder.href;
}

/** Gives the first of some language tags whose language is offered.
 * @type {(wanted: string[], offered: string[]) => string} */
export function firstOffered(wanted, offered) {
  return wanted.map((tag) => tag.trim().toLowerCase().split(/[-_]/)[0]).find((code) => offered.includes(code));
}

/** Gives a colour's lightness from 0 to 1, or nothing if it is mostly clear. A canvas reads any notation.
 * @param {string} colour */
function lightnessOf(colour) {
  const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  canvas.fillStyle = colour;
  canvas.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = canvas.getImageData(0, 0, 1, 1).data;
  return alpha > 127 ? (0.3 * red + 0.59 * green + 0.11 * blue) / 255 : undefined;
}

/** Gives "dark" or "light" by the background behind an element; nothing if the site sets no colours.
 * @param {Element} inner */
export function schemeAround(inner) {
  for (let outer = inner; outer; outer = outer.parentElement) {
    const lightness = lightnessOf(getComputedStyle(outer).backgroundColor);
    if (lightness !== undefined) return lightness < 0.5 ? "dark" : "light";
  }
  return lightnessOf(getComputedStyle(inner).color) > 0.5 ? "dark" : "";
}
