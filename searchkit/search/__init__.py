"""This package answers a query from a published index.

Read `pipeline.py` first. A query goes through `query/` (what it asks for), `matching.py` (which
documents), `score/` (in what order), `collect/` (which of them to show) and `excerpt/` (what to
show of each).

A CGI search imports this anew each time, so only `evaluation.py`, which no search loads, imports
typing, dataclasses or pathlib.
"""
