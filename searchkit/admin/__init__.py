"""How is an index looked after? Curating, backing up, checking, deploying and the daemon.

Read `health.py` first, which is the command `status`. No search imports this package.
"""

from searchkit.lazy import submodules_of

__getattr__ = submodules_of(__name__)
