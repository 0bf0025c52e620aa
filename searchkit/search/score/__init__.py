"""This package ranks the documents that match a query.

Read `tuned.py` first, the default ranking. `signals.py` and `text_signals.py` measure its signals,
and `counting.py` has the other two rankings. Another ranking is one file that subclasses `Ranking`.
"""
