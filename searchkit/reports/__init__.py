"""What do the reports say? Their figures, for the commands and the web pages alike.

`crawls.py` serves `sitechk` and `servrep`, `queries.py` serves `sestat`, and `mending.py` serves
`mend`. `why.py` explains an address, and `pages.py` serves `view`. Read `crawls.py` first.
"""

from searchkit.lazy import submodules_of

__getattr__ = submodules_of(__name__)
