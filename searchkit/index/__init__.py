"""This package builds the search index from the documents that it is fed, and opens it for
searches.

Read `feed.py` first, then `interfaces.py`, which the backends in `sqlite/` and `opensearch/`
implement. `build/` analyses documents for both; its `impacts.py` is the index's half of the
ranking.
"""
