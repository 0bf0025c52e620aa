"""This package prepares searching by meaning. Read `passages.py` first, and then `table.py`.

Only `setting.py`, `stored.py` and `texts.py` can be imported without the extra `semantic`.
"""
