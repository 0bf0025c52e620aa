"""Which pages are there, and what do they hold today? Fills crawl.db.

Read `run.py` first, then `crawler.py`. Each policy has a file: scope, robots, politeness,
addresses, traps, losses.
"""

DEFAULT_THREADS = 16  # fetches at once, over all hosts
