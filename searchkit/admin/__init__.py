"""How is an index looked after? Curating, backing up, checking, deploying and the daemon.

Read `health.py` first, which is the command `status`. With `removal.py`, `pins.py`,
`commercials.py` and `proposals.py` the operator overrules the crawl and the ranking. They save
every change through `store/overlay.py`. No search imports this package.
"""

from searchkit.lazy import submodules_of

__getattr__ = submodules_of(__name__)
