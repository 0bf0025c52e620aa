"""This package builds the search index from crawl.db, and opens it for searches.

Read `publish.py` first, then `interfaces.py`, which the backends in `sqlite/` and `opensearch/`
implement. `build/` analyses documents for both; its `impacts.py` is the index's half of the
ranking.
"""
