"""Gathers what a view needs to answer one request, and searches through the cache and the log.

A request that is forwarded to searchd searches nothing here, so those modules are imported late.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import cached_property
from urllib.parse import quote

from searchkit import __version__
from searchkit.config import checksum
from searchkit.config.frontend import FrontEnd
from searchkit.config.searchd import SearchConfig
from searchkit.layout import IndexFolder
from searchkit.lazy import TYPE_CHECKING, Any
from searchkit.programs import CGI_PROGRAMS, MONITOR_AGENT
from searchkit.search.options import SearchOptions
from searchkit.web.access import Visitor
from searchkit.web.exchange import Request
from searchkit.web.options import Options, encoded

if TYPE_CHECKING:
    from searchkit.search.searcher import Searcher, SearchService


# Under this key of the environment a search leaves how it ended, for searchd to count.
OUTCOME = "searchkit.outcome"
# And under this one what it has read, which is thus freed only after the answer has been sent.
SPENT = "searchkit.spent"
_JSON_VIEWS = ("suggest", "instant", "indexnow", "health", "click", "pages", "metrics")


class Visit:
    """A request with its front end, index, configuration, options and visitor.

    It starts with defaults, so that an error in any configuration file can still be shown.
    """

    def __init__(
        self, request: Request, folder: IndexFolder, services: dict[IndexFolder, SearchService]
    ) -> None:
        self.request = request
        self.folder = folder
        self.front_end = FrontEnd(folder.data)
        self.config = SearchConfig()
        self.view, self._format = CGI_PROGRAMS.get(request.program, ("search", ""))
        self.program = request.program if self.view == "search" else "search.cgi"
        self.asset_program = request.program
        self._services = services
        self._searcher: Searcher | None = None  # one visit sees one publication
        self.read_options()

    def read_options(self) -> None:
        """Rebuild `options` and `visitor` after the fields, front end or configuration change."""
        vars(self).pop("options", None)
        self.visitor = Visitor(self.request, self.config)

    @cached_property
    def options(self) -> Options:
        defaults = self.front_end.defaults | ({"format": self._format} if self._format else {})
        return Options(self.request, defaults, self.config.max_page_size)

    @property
    def format(self) -> str:
        return "json" if self.view in _JSON_VIEWS else self.options["format"]

    def searcher(self) -> Searcher:
        """Return a Searcher of the pages that this visitor may read."""
        if self._searcher is None or self._searcher.folder != self.folder:
            from searchkit.search.searcher import SearchService

            whole = self._services.setdefault(self.folder, SearchService(self.folder)).searcher()
            self._searcher = whole.for_user(
                self.visitor.login_for(self.folder), self.visitor.groups
            )
        return self._searcher

    def answer(self, facets: tuple[str, ...] | None = None) -> dict[str, Any]:
        """Search, and return the answer as JSON. `facets` are those to offer on a page."""
        is_monitor = self.request.header("User-Agent").startswith(MONITOR_AGENT)
        is_head = "HEAD" in (self.request.method, self.request.header("X-Searchkit-Method"))
        # A browser says so when a page is reloaded, and also when a form is posted.
        is_fresh = self.request.header("Cache-Control") == "max-age=0"
        is_reload = is_fresh and self.format == "html" and self.request.method == "GET"
        is_typing = self.options["partial"] and self.request.fields.get("settled") != "on"
        is_counted = self.options.count_search() and not (
            is_head or is_monitor or is_reload or is_typing or self.format == "atom"
        )
        options = self.options.for_search()
        if self.searcher().index.has_translations():  # or readers could not share the cache
            options.prefer_lang = self.options.languages()
        options.facets = list(facets or options.facets)
        options.tabs = facets is not None or self.request.fields.get("tabs") == "on"
        options.open_facets = options.tabs
        spent = self.request.environ[SPENT] = list[object]()
        found = _cached_search(self.searcher(), options, spent, refresh=is_monitor)
        if is_counted and options.query and options.page == 1:
            _log_query(self.searcher(), options, found)
        self.request.environ[OUTCOME] = "found" if found["total"] else "nothing"
        return found

    def link(self, **changes: str) -> str:
        return self.options.link(self.program, **changes)

    def links_by(
        self, name: str, others: Sequence[str] = (), **changes: str
    ) -> Callable[[str], str]:
        """Return what makes the links that differ only in one option's value.

        That value is written even if it is the default. An option that may be repeated also gets
        the `others`. A NUL marks the value's place, as `fields_of` leaves none in any option.
        """
        marked = "\n".join([*others, "\0"])
        before, _, after = self.link(**changes, **{name: marked}).partition("%00")
        return lambda value: before + encoded(value) + after

    def absolute(self, link: str) -> str:
        """Return a relative link as an absolute URL, as feeds need.

        The Host header can be trusted here: it is the visitor's own, and such a response is never
        shared.
        """
        request, environ = self.request, self.request.environ
        base = request.header("X-Searchkit-Base")
        if base.startswith(("http://", "https://")):
            return quote(base, safe=":/[]%") + link
        scheme = environ.get("wsgi.url_scheme", "http")
        host = (
            request.header("Host") or f"{environ.get('SERVER_NAME')}:{environ.get('SERVER_PORT')}"
        )
        if self.visitor.proxied:
            scheme = "https" if request.header("X-Forwarded-Proto") == "https" else scheme
            host = request.header("X-Forwarded-Host") or host
        prefix = request.header("X-Forwarded-Prefix") if self.visitor.proxied else ""
        script = prefix or environ.get("SCRIPT_NAME", "")
        folder = (
            script.rpartition("/")[0] if request.under_cgi and not prefix else script.rstrip("/")
        )
        return f"{scheme}://{quote(host, safe=':[]')}{quote(folder, encoding='latin-1')}/{link}"


def _cache_key(searcher: Searcher, options: SearchOptions) -> str:
    """Return the cache key, which holds all that shapes an answer.

    Pages are rendered anew from the answer, so no template is in it.
    """
    from searchkit.config.categories import read_categories

    categories = [
        (category.path, sorted(category.docsets)) for category in read_categories(searcher.folder)
    ]
    settings = checksum(repr((vars(searcher.config), categories)))
    day = time.time() // 86_400  # on which dates are ranked, and `today` is read
    return ascii((__version__, searcher.stamp(), settings, day, vars(options)))


def _cached_search(
    searcher: Searcher, options: SearchOptions, spent: list[object], refresh: bool
) -> dict[str, Any]:
    """Return the answer as JSON. With `refresh`, search even if the cache holds it."""
    from searchkit.visitors import response_cache

    folder, slots = searcher.folder, searcher.config.cache_files
    if not slots:
        return searcher.search(options, spent).to_json()
    key = _cache_key(searcher, options)
    found: dict[str, Any] | None = None if refresh else response_cache.get(folder, slots, key)
    if found is None:
        found = searcher.search(options, spent).to_json()
        response_cache.put(folder, slots, key, found | {"commercial": None})
    elif commercial := searcher.commercial(options):  # which is drawn for each visitor
        found["commercial"] = {"html": commercial}
    return found


def _log_query(searcher: Searcher, options: SearchOptions, found: dict[str, Any]) -> None:
    from searchkit.visitors import query_log

    # A miss is a query that the site has no words for, and not one that a filter emptied.
    matches = found["matches"] - found["by_meaning"]
    remark = query_log.WEAK if found["lacks_words"] else ""
    if not matches and searcher.finds_words(options):
        matches, remark = 1, remark if found["total"] else query_log.FILTERED
    query_log.note(searcher.folder, options.query, matches, searcher.config.query_log_days, remark)
