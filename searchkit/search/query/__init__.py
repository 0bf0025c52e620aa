"""This package turns the text of a query into a tree of clauses and into weighted query terms.

Read `tree.py` first, then `parser.py`. `lexicon.py` and `terms.py` look the words up in the index.
"""
