"""This package is the default backend, which keeps each generation in one SQLite file.

Read `segment.py` first. `reader.py` answers searches, and `writer.py` publishes.
"""
