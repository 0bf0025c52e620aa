"""Fills the caches of the process that `forking.py` forks, so that no call has to."""

import gc
import multiprocessing.popen_fork
import multiprocessing.synchronize  # noqa: F401
import tempfile

from searchkit import Index
from searchkit.web.rendering import built_in_templates

PAGE = "<title>Häuser am Fluss</title><h2 id=a>Die Häuser stehen am Fluss</h2><a href=b>os.path</a>"

with tempfile.TemporaryDirectory() as data, Index(data, "default") as index:
    index.push("https://site.test/a.html", PAGE)
    index.records([{"id": 1, "name": "Canoe", "price": "$4"}], url="https://site.test/{id}")
    index.search('"häuser am" canoo pat*')
built_in_templates()
gc.freeze()
