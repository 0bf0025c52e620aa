"""This package turns text into terms, in the same way for pages and for queries.

Read `analysis.py` first.
"""
