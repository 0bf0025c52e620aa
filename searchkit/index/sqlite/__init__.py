"""This package is the default backend, which keeps each generation in a few SQLite files.

Read `segment.py` first. `reader.py` answers searches, and `writer.py` publishes.
"""
