"""Which pages answer a request, in what order, and why?

Read `searcher.py` first. A request goes through `parser`, `matching` (which documents), `concepts`
and `ranking` (in what order), then `passages` and `excerpts` (what to show).

A CGI search imports all of this anew, so nothing here imports typing, dataclasses or pathlib.
"""
