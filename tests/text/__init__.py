"""These tests cover `searchkit.text`. Read `test_analysis.py` first."""
