"""How is an index looked after? Updating, explaining, curating, reporting and keeping it alive.

The library and the commands call these modules. Read `updating.py` first, which runs a crawl and
publishes it, then `health.py` (the command `status`) and `why.py`.
"""

from searchkit.lazy import submodules_of

__getattr__ = submodules_of(__name__)
