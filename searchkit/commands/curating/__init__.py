"""The commands that change by hand what a search shows. Read `remove.py` first."""
