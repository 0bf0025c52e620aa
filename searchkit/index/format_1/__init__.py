"""Reads an index of format 1, so that it answers after an upgrade until the next `index`.

Format 1 kept a page's text and terms whole, and named its lists and keywords by hashes. Nothing
outside this folder knows that. `document.py` is shared by the two backends.
"""
