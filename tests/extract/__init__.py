"""These tests check what is extracted from each format. Read `test_html.py` first."""
