"""These rules decide what a crawl fetches, how fast, and which of its results are accepted.

Each policy has a file. Read `scope.py` first, and `losses.py` for what happens after a crawl.
"""
