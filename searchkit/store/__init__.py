"""What is kept of each page, and how does it reach the search index? This package owns crawl.db.

Read `schema.py` first, then `pages.py`, whose `put` stores every page. `extraction.py` makes the
versions that it takes. `pushes.py` and `reconcile.py` decide which of them are documents, and
`publishing.py` hands those to the index.
"""

from searchkit.lazy import submodules_of

__getattr__ = submodules_of(__name__)
