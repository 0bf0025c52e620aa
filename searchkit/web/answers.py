"""A search for a visitor: through the cache, into the log, and with its commercial."""

from __future__ import annotations

from zlib import crc32

from searchkit import __version__
from searchkit.admin.visitors import query_log
from searchkit.admin.visitors.response_cache import ResponseCache
from searchkit.programs import MONITOR_AGENT
from searchkit.search.params import SearchParams
from searchkit.search.searcher import Searcher
from searchkit.web.visit import Visit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _key(searcher: Searcher, params: SearchParams) -> str:
    """All that shapes an answer. Pages are rendered from it anew, so no template is in it."""
    from searchkit.config.categories import read_categories

    categories = [(each.path, sorted(each.docsets)) for each in read_categories(searcher.db.folder)]
    settings = repr((vars(searcher.config), categories)).encode()
    checksum = f"{crc32(settings)}-{crc32(settings[::-1])}"
    published = searcher.db.summary["published"]
    return ascii((__version__, searcher.db.stamp, published, checksum, vars(params)))


def answer(visit: Visit) -> dict[str, Any]:
    """In the shape of the JSON output."""
    searcher, params, config = visit.searcher(), visit.options.params(), visit.config
    cache, key = ResponseCache(visit.folder, config.cache_files), _key(searcher, params)
    monitored = visit.request.header("User-Agent").startswith(MONITOR_AGENT)
    found: dict[str, Any] | None = None if monitored else cache.get(key)
    if found is None:
        found = searcher.search(params).as_json()
        cache.put(key, found)
    commercial = searcher.commercial(params)
    if params.query and params.page == 1 and visit.format != "atom" and not monitored:
        matches = 0 if found["corrected"] else found["matches"]
        query_log.note(visit.folder, params.query, matches, config.query_log_days)
    return found | {"commercial": None if commercial is None else {"html": commercial}}
