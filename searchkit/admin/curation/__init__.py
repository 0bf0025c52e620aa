"""How does the operator overrule the crawl and the ranking?

Removals, pins, synonyms, bonuses, commercials and verdicts on proposals each have a file. Read
`pins.py` first. Every change is saved through `store/overlay.py`.
"""

from searchkit.lazy import submodules_of

__getattr__ = submodules_of(__name__)
