"""This package ranks the documents that match a query.

Read `tuned.py` first, the default ranking. `signals.py` measures the signals that every match
gets. Each that reads a finalist has a file, such as `form.py`: see `finalists.py`. `standing.py`
and `recency.py` weigh what a page is, `meaning.py` adds closeness in meaning, and
`counting.py` has the other two rankings.
"""
