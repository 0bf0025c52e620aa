"""This package ranks the documents that match a query.

Read `tuned.py` first, the default ranking. `signals.py` and `text_signals.py` measure its signals,
with a file such as `form.py` for each that reads a finalist. `meaning.py` adds closeness in
meaning, and `counting.py` has the other two rankings.
"""
