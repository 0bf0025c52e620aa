"""Tests of the project as a whole: its manual and its packaging. Read `test_docs.py` first."""
