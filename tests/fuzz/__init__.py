"""This package fuzzes the parsers with atheris.

Read `targets.py` first. `make fuzz` runs `__main__.py`.
"""
