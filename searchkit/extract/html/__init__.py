"""This package extracts the main text, links and metadata of an HTML page.

Read `reader.py` first. It walks the page's tree once, and the other files read that outline.
"""
