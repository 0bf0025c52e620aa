"""The commands that answer queries and measure the ranking. Read `search.py` first."""
