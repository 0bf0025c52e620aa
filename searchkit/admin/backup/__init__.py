"""How is an index backed up and restored? Read `archive.py` first, then `restoring.py`."""
