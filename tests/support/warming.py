"""Fills the caches of the process that `forking.py` forks, so that no call has to."""

import gc
import multiprocessing.popen_fork
import multiprocessing.synchronize  # noqa: F401

from searchkit.index.build.revision import revision
from searchkit.text import guess, money

revision()
money.unusual_forms()
guess.languages_of(["Die Häuser stehen am Fluss"])
gc.freeze()
