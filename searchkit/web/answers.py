"""Answers a visitor's query through the response cache, logs it, and adds its commercial."""

from __future__ import annotations

from typing import Any
from zlib import crc32

from searchkit import __version__
from searchkit.config.categories import read_categories
from searchkit.search.options import SearchOptions
from searchkit.search.searcher import Searcher
from searchkit.visitors import query_log
from searchkit.visitors.response_cache import ResponseCache


def _key(searcher: Searcher, options: SearchOptions) -> str:
    """Return the cache key, which holds all that shapes an answer.

    Pages are rendered anew from the answer, so no template is in it.
    """
    categories = [
        (category.path, sorted(category.docsets)) for category in read_categories(searcher.folder)
    ]
    settings = repr((vars(searcher.config), categories)).encode()
    checksum = f"{crc32(settings)}-{crc32(settings[::-1])}"
    return ascii((__version__, searcher.stamp(), checksum, vars(options)))


def answer(
    searcher: Searcher, options: SearchOptions, cached: bool, logged: bool
) -> dict[str, Any]:
    """Return the answer as JSON. `cached` allows one from the cache, and `logged` counts it."""
    config = searcher.config
    cache = ResponseCache(searcher.folder, config.cache_files)
    key = _key(searcher, options) if cache.slots else ""
    found: dict[str, Any] | None = cache.get(key) if cached else None
    if found is None:
        found = searcher.search(options).to_json()
        cache.put(key, found | {"commercial": None})
    elif commercial := searcher.commercial(options):  # which is drawn for each visitor
        found["commercial"] = {"html": commercial}
    if logged and options.query and options.page == 1:
        # A miss is a query that the site has no words for, and not one that a filter emptied.
        matches = found["matches"] - found["by_meaning"]
        remark = query_log.WEAK if found["lacks_words"] else ""
        if not matches and searcher.finds_words(options):
            matches, remark = 1, remark if found["total"] else query_log.FILTERED
        query_log.note(searcher.folder, options.query, matches, config.query_log_days, remark)
    return found
