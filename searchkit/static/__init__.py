"""How is a search written that needs only a file server?

Read `exporting.py` first. `selection.py` decides what may be published. The browser's side is in
`scripts/`, and starts at `searchkit.js` and `engine.js`.
"""

from searchkit.lazy import submodules_of

__getattr__ = submodules_of(__name__)
