"""Benchmarks: searchkit beside its peers, in one run. `make bench` runs `__main__.py`."""
