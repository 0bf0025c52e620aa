"""This package prepares searching by meaning. Read `passages.py` first.

Only `setting.py` can be imported without the extra `semantic`.
"""
