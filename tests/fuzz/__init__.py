"""Fuzzing of the parsers with atheris. `make fuzz` runs `__main__.py`."""
