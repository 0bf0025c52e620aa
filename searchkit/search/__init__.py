"""This package answers a query from a published index.

Read `searcher.py` first, then `pipeline.py`. A query goes through `query/` (what it asks for),
`matching.py` (which documents), `score/` or `sorting.py` (in what order), `collecting.py` (which
of them to show), `facets.py` (how many of each sort) and `excerpt/` (what to show of each).

A CGI search imports this anew each time, so only `evaluation.py`, which no search loads, imports
typing, dataclasses or pathlib: see `lazy.py`.
"""
