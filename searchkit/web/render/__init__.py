"""Turns templates and values into HTML pages. Read `page.py` first."""
