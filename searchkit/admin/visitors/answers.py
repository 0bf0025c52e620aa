"""Answers a visitor's query through the response cache, logs it, and adds its commercial."""

from __future__ import annotations

from zlib import crc32

from searchkit import __version__
from searchkit.admin.visitors import query_log
from searchkit.admin.visitors.response_cache import ResponseCache
from searchkit.search.params import SearchParams
from searchkit.search.searcher import Searcher

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _key(searcher: Searcher, params: SearchParams) -> str:
    """Return the cache key, which holds all that shapes an answer.

    Pages are rendered anew from the answer, so no template is in it.
    """
    from searchkit.config.categories import read_categories

    categories = [(each.path, sorted(each.docsets)) for each in read_categories(searcher.folder)]
    settings = repr((vars(searcher.config), categories)).encode()
    checksum = f"{crc32(settings)}-{crc32(settings[::-1])}"
    return ascii((__version__, searcher.stamp(), checksum, vars(params)))


def answer(searcher: Searcher, params: SearchParams, cached: bool, logged: bool) -> dict[str, Any]:
    """Return the answer as JSON. `cached` allows one from the cache, and `logged` counts it."""
    config = searcher.config
    cache = ResponseCache(searcher.folder, config.cache_files)
    key = _key(searcher, params) if cache.slots else ""
    found: dict[str, Any] | None = cache.get(key) if cached else None
    if found is None:
        found = searcher.search(params).to_json()
        cache.put(key, found)
    commercial = searcher.commercial(params)
    if logged and params.query and params.page == 1 and not params.partial:
        # A miss is a query that the site has no words for, and not one that a filter emptied.
        matches = found["matches"] - found["by_meaning"]
        matches = matches or int(searcher.finds_words(params.query, params.mode))
        query_log.note(searcher.folder, params.query, matches, config.query_log_days)
    return found | {"commercial": None if commercial is None else {"html": commercial}}
