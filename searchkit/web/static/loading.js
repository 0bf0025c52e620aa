/* Loads the static search's module, on a link that may fail or stall. */

export const TIMEOUT = 8000; // milliseconds, after which the search is said not to answer
export const RETRIES = [1000, 2000, 4000, 8000];

/** @type {Promise<any>[]} */
const attempts = [];
let mayTryAgainAt = 0;

/** An attempt that is slow goes on beside a later one, since either may be the first to end.
 * @param {URL} folder */
export function loadEngine(folder) {
  if (Date.now() >= mayTryAgainAt) {
    mayTryAgainAt = Date.now() + TIMEOUT;
    // A browser remembers a module that failed, so a later try has another address.
    const attempt = import(new URL("searchkit.js", folder) + (attempts.length ? `?at=${Date.now()}` : ""));
    attempt.then(() => (mayTryAgainAt = Infinity), () => (mayTryAgainAt = mayTryAgainAt === Infinity ? Infinity : 0));
    attempts.push(attempt);
  }
  return Promise.any(attempts);
}

/** Gives null in the place of what has not come in time.
 * @type {<T>(promise: Promise<T>, milliseconds: number) => Promise<T>} */
export const within = (promise, milliseconds) => Promise.race([promise, new Promise((done) => setTimeout(done, milliseconds, null))]);
