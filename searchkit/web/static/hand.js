/* Tells whether a visitor may be about to choose from a list, which must then not change its order. */

const AIMING = 400; // milliseconds, after which a finger may be on its way unseen

/** `lift` is for when the list has been drawn anew.
 * @param {HTMLElement} list */
export function watchHand(list) {
  let [hasCome, since] = [false, Date.now()];
  for (const kind of ["pointermove", "pointerdown", "wheel", "focusin"]) list.addEventListener(kind, () => (hasCome = true), { passive: true });
  return {
    lift() {
      [hasCome, since] = [false, Date.now()];
    },
    isOver: () => hasCome || list.scrollTop > 0 || (matchMedia("(hover: none)").matches && Date.now() - since > AIMING),
  };
}
