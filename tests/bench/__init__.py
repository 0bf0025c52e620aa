"""Benchmarks of searchkit beside its peers, which `make bench` runs. Read `parts.py` first."""
