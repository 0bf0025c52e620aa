"""This package extracts the main text, links and metadata of an HTML page.

Read `reader.py` first. It feeds the parser's events to the other files.
"""
