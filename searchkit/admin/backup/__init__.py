"""How is an index backed up and restored? Read `archive.py` first, then `restoring.py`."""

from searchkit.lazy import submodules_of

__getattr__ = submodules_of(__name__)
