"""These tests cover `searchkit.index`. Read `test_publish.py` first."""
