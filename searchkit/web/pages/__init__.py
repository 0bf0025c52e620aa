"""The views, which turn a `Visit` into a `Response`. Read `results.py` first."""
