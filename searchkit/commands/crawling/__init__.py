"""The commands that fetch pages. Read `crawl.py` first."""
