/* Makes the results page's controls act at once, and show only what is in force. */

import { all } from "./site.js";

/** A key on a closed menu walks through its choices, so then Enter or the button applies one.
 * @type {(menu: HTMLSelectElement, apply: HTMLElement) => void} */
function actAtOnce(menu, apply) {
  let isWalking = false;
  menu.addEventListener("keydown", (event) => {
    isWalking = !event.altKey && ![" ", "Enter", "F4"].includes(event.key);
    if (event.key === "Enter" && menu.selectedIndex !== Math.max([...menu.options].findIndex((option) => option.defaultSelected), 0)) {
      event.preventDefault();
      menu.form.requestSubmit();
    }
  });
  for (const kind of ["keyup", "pointerdown", "blur"]) menu.addEventListener(kind, () => (isWalking = false));
  menu.addEventListener("change", () => {
    if (!isWalking) menu.form.requestSubmit();
    else if (apply) apply.hidden = false;
  });
}

export function enhanceResults() {
  const [apply] = all(".sk-head .sk-refine button");
  if (apply) apply.hidden = true;
  for (const menu of all(".sk-head select")) actAtOnce(menu, apply);
  // After Back, a browser would show what was last entered, beside the list from before that.
  addEventListener("pageshow", ({ persisted }) => {
    const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
    if (!persisted && arrival?.type !== "back_forward") return;
    setTimeout(() => all(".sk-head, form.sk-facet").forEach((form) => form.reset()));
    if (apply) apply.hidden = true;
  });
  for (const picture of all("img.sk-thumbnail")) {
    if (picture.complete && !picture.naturalWidth) picture.remove();
    picture.addEventListener("error", () => picture.remove());
  }
}
