"""Gathers what a view needs to answer one request."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from searchkit.config.frontend import FrontEnd
from searchkit.config.searchd import SearchConfig
from searchkit.layout import IndexFolder
from searchkit.programs import CGI_PROGRAMS, MONITOR_AGENT
from searchkit.web.access import Visitor
from searchkit.web.exchange import Request
from searchkit.web.options import Options

if TYPE_CHECKING:
    from searchkit.search.searcher import Searcher, SearchService


# Under this key of the environment a search leaves how it ended, for searchd to count.
OUTCOME = "searchkit.outcome"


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
        defaults = self.front_end.defaults | ({"format": self._format} if self._format else {})
        self.options = Options(self.request, defaults, self.config.max_page_size)
        self.visitor = Visitor(self.request, self.config)

    @property
    def format(self) -> str:
        return (
            "json"
            if self.view
            in ("suggest", "instant", "indexnow", "health", "click", "pages", "metrics")
            else self.options["format"]
        )

    def searcher(self) -> Searcher:
        """Return a Searcher of the pages that this visitor may read."""
        from searchkit.search.searcher import SearchService

        if self._searcher is None or self._searcher.folder != self.folder:
            whole = self._services.setdefault(self.folder, SearchService(self.folder)).searcher()
            self._searcher = whole.for_user(
                self.visitor.login_for(self.folder), self.visitor.groups
            )
        return self._searcher

    def answer(self, facets: tuple[str, ...] = ()) -> dict[str, Any]:
        """Search, and return the answer as JSON. `facets` are those to offer on a page."""
        from searchkit.web.answers import answer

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
        if facets:
            options.facets, options.open_facets = list(facets), True
        found = answer(self.searcher(), options, not is_monitor, is_counted)
        self.request.environ[OUTCOME] = "found" if found["total"] else "nothing"
        return found

    def link(self, **changes: str) -> str:
        return self.options.link(self.program, **changes)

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
