/* Asks for the results page's script again, for as long as that has not come. */

function retryIn(/** @type {number} */ milliseconds) {
  if (!document.querySelector(".sk-unloaded")) return;
  import(`./results.js?at=${Date.now()}`).catch(() => {});
  setTimeout(retryIn, milliseconds, Math.min(2 * milliseconds, 8_000));
}

retryIn(1_000);
