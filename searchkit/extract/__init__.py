"""Extraction turns the bytes of a fetched file into a `Document`, with one reader per format.

Read `document.py` first, then `format.py` and `registry.py`.
"""
