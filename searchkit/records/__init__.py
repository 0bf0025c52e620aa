"""How do rows get into the index, and how does what is not public stay out of it?

Read `loading.py` first, which publishes a whole table, then `comparing.py` and `guard.py`.
`refreshing.py` reads the remembered tables again.
"""

from searchkit.lazy import submodules_of

__getattr__ = submodules_of(__name__)
