"""Which terms does a piece of text hold? Pages and requests get the same answer.

Read `analysis.py` first. `scripts.py` holds what only non-ASCII text needs.
"""
