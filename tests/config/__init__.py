"""Tests of the configuration files. Read `test_grammar.py` first."""
