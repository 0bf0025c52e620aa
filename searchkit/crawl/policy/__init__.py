"""These rules decide what a crawl fetches, and how fast.

Each policy has a file. Read `scope.py` first.
"""
