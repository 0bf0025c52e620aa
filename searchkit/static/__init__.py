"""How is a search written that needs only a file server?

Read `exporting.py` first. `selection.py` decides what may be published. The browser's side is in
`scripts/`, and starts at `searchkit.js` and `engine.js`.
"""
