"""How does the operator overrule the crawl and the ranking?

Removals, pins, bonuses, commercials and verdicts on proposals each have a file. Read `changes.py`
first: every change goes through it.
"""

from searchkit.lazy import submodules_of

__getattr__ = submodules_of(__name__)
