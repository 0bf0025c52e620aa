// Runs before a page's own scripts. It tells the crawler when the page has settled, and what it shows.
(() => {
  const LONGEST_WAIT = 3000; // ms; a later timer is no part of loading
  const DEEPEST = 4; // timers set by timers; more is a clock or a poll
  const waiting = new Set();
  const [start, stop] = [window.setTimeout, window.clearTimeout];
  let depth = 0;

  window.setTimeout = (run, delay, ...rest) => {
    if (typeof run !== "function" || delay > LONGEST_WAIT) return start(run, delay, ...rest);
    const own = depth + 1;
    const timer = start(() => {
      waiting.delete(timer);
      depth = own;
      try {
        run(...rest);
      } finally {
        depth = 0;
      }
    }, delay);
    if (own <= DEEPEST) waiting.add(timer);
    return timer;
  };
  window.clearTimeout = (timer) => {
    waiting.delete(timer);
    stop(timer);
  };
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) {
    delete window[name];
  }

  const shadowRoots = (root) =>
    [...root.querySelectorAll("*")].flatMap(({ shadowRoot }) =>
      shadowRoot ? [shadowRoot, ...shadowRoots(shadowRoot)] : [],
    );

  const state = () => {
    const roots = [document.body, ...shadowRoots(document)];
    // A clock's digits are no change.
    const texts = roots.map((root) => root?.innerText ?? root?.textContent ?? "");
    const text = texts.join("").replace(/[\d\s]/g, "");
    return { text: `${text.length} ${text.slice(-200)}`, words: text.length, timers: waiting.size };
  };

  const markup = (most) => {
    document.querySelectorAll('script:not([type="application/ld+json"]), style').forEach((each) => each.remove());
    // The page may have moved by the History API, and its links count from there.
    const base = Object.assign(document.createElement("base"), { href: document.baseURI });
    document.head?.prepend(base);
    const root = document.documentElement;
    return [root.lang, root.getHTML({ shadowRoots: shadowRoots(document) }).slice(0, most)];
  };

  Object.defineProperty(window, "searchkitCrawler", { value: Object.freeze({ state, markup }) });
})();
