"""This package chooses the text that a result shows.

Read `presenting.py` first. `sections.py` finds the block that it cuts the excerpt from, and
`highlights.py` finds the query's words there.
"""
