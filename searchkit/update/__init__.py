"""How do crawled pages get into the search index? This package leads from `crawl/` to `index/`.

Read `crawling.py` first, which runs a crawl and publishes it, then `publishing.py`.
"""

from searchkit.lazy import submodules_of

__getattr__ = submodules_of(__name__)
