"""The crawler finds a site's pages, fetches them, and stores them in crawl.db.

Read `run.py` first, then `crawler.py` and `scheduler.py`. `policy/` holds the rules, `fetch/` gets
the bytes, and `recording.py` hands them to the store.

A *source* is a reason to crawl pages: a start URL, a folder, sets.cnf, a proposal or the daemon. A
*round* is one pass over a source. Each source has a *frontier entry* for every page that it
reaches, and the entry stays after the fetch. A fetch that brings new bytes stores a *version* of
the page. After the round, *reconciling* decides which versions become *documents* of the index.
"""

from searchkit.lazy import submodules_of

__getattr__ = submodules_of(__name__)

RENDER_MODES = ("auto", "always", "never")
DEFAULT_THREADS = 16  # fetches at once, over all hosts
