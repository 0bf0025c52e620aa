"""Tests of the stored formats. `test_formats.py` opens the samples in `formats/`."""
