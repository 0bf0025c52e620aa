"""This package chooses the text that a result shows.

Read `presenting.py` first. `sections.py` finds the best block, `snippets.py` cuts the excerpt from
it, and `highlights.py` finds the query's words there.
"""
