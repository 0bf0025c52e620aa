"""This package extracts the main text, links and metadata of an HTML page.

Read `reader.py` first. `parsing.py` walks the page once, and the other files read what it found.
"""
