"""What do the reports say? Their figures, for the commands and the web pages alike.

`crawls.py` serves `sitechk` and `servrep`, `queries.py` serves `sestat`, and `storage.py` serves
`stortool`. Each stands alone; `crawls.py` is a short one to read first.
"""

from searchkit.lazy import submodules_of

__getattr__ = submodules_of(__name__)
