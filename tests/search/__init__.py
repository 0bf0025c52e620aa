"""These tests cover `searchkit.search`. Read `test_parser.py` first, for its table of queries."""
