"""Tests of `searchkit.admin`, mostly through the commands. Read `test_curation.py` first."""
