"""Reads the configuration files: one grammar, and a module for each file.

`samples/` holds the commented files that a new index starts with. Read `grammar.py` first.
"""
