"""Defines the WSGI application, which routes each request to its view or on to searchd."""

from __future__ import annotations

from _thread import _local
from collections.abc import Callable
from urllib.parse import quote, urlencode

from searchkit import layout
from searchkit.config.frontend import LANGUAGES, front_end_file, read_front_end
from searchkit.config.searchd import read_search_config
from searchkit.errors import IndexUnavailable, RequestError
from searchkit.lazy import Any
from searchkit.programs import CGI_PROGRAMS, PAGES, REPORTS
from searchkit.web import assets
from searchkit.web.access import FORWARDED
from searchkit.web.exchange import (
    STATUSES,
    Request,
    Response,
    fields_of,
    json_response,
    no_such_page,
    redirect,
)
from searchkit.web.visit import Visit

VIEWS = ("search", "advanced", "help", "suggest", "instant", "addurl", "checkurl", "click")
LARGEST_EDIT = 256 << 10
_PASSED_ON = ("Accept-Language", "Cache-Control", "Cookie", "Origin", "User-Agent")
_NOT_PASSED_BACK = (
    "connection",
    "content-length",
    "date",
    "keep-alive",
    "server",
    "transfer-encoding",
)
View = Callable[[Visit], Response]


class Application:
    """The WSGI application. `folder` is the index to search where a front end names none.

    The `console` is handed in, since it stands on the library, above the web.
    """

    def __init__(self, console: View, folder: layout.IndexFolder | None = None) -> None:
        self.console, self.folder = console, folder
        self._threads = _local()  # `threading` itself is slow to import

    def __call__(
        self, environ: dict[str, Any], start_response: Callable[..., object]
    ) -> list[bytes]:
        folder = self.folder or layout.IndexFolder(layout.data_folder(), layout.default_index())
        visit = Visit(Request(environ), folder, vars(self._threads).setdefault("services", {}))
        try:
            response = _respond(visit, self.console)
        except Exception as error:
            from searchkit.web.pages.failures import failure

            response = failure(visit, error)
        _allow_origin(visit, response)
        headers = [pair for pair in response.headers.items() if pair[1]]
        headers.append(("Content-Length", str(len(response.body))))
        start_response(f"{response.status} {STATUSES.get(response.status, 'Error')}", headers)
        return [] if visit.request.method == "HEAD" else [response.body]


def _respond(visit: Visit, console: View) -> Response:
    request = visit.request
    request.read_query_string()
    visit.read_options()
    if not request.under_cgi and request.path in (PAGES, "metrics") and not _is_front_end(visit):
        visit.view = request.path.removesuffix(".cgi")
        return console(visit)
    if request.method not in ("GET", "HEAD", "POST", "OPTIONS"):
        raise RequestError("Only GET and POST are served.", code="bad_method", status=405)
    if not request.under_cgi and request.path == "health":
        visit.view = "health"
        visit.searcher()
        return json_response({"status": "ok"})
    if request.program.endswith(".cgi/") or (
        request.under_cgi and request.environ.get("PATH_INFO") == "/"
    ):
        program = quote(request.program.split("/")[-2 + request.under_cgi], errors="replace")
        return redirect(f"../{program}?{request.quoted_query_string()}".rstrip("?"), 301)
    if "asset" in request.fields and request.program.endswith(".cgi"):
        return assets.serve(request)
    _find_front_end(visit)
    visit.config = read_search_config(visit.folder)
    if visit.view == "indexnow":
        return _indexnow(visit)
    request.read_form(LARGEST_EDIT if visit.view == "console" else visit.config.max_post_size)
    visit.read_options()
    if request.method == "OPTIONS":
        return _preflight(request)
    if visit.view == "console":
        return console(visit)
    if visit.view in REPORTS:
        from searchkit.web.pages.reports import report_page

        return report_page(visit)
    visit.visitor.check(visit.folder)
    if visit.front_end.searchd and request.under_cgi:
        return _forward(visit)
    if visit.view == "search":
        visit.view = request.fields.get("view") or "search"
    if visit.view not in VIEWS:
        raise no_such_page()
    visit.options.check()
    if request.fields.get("save") not in ("on", "off"):
        return _view(visit)
    cookie = visit.options.cookie(request.fields["save"] == "on")
    # A page's address must not set the cookie again whenever it is reloaded or passed on.
    is_page = visit.format == "html" and visit.view == "search"
    response = redirect(visit.link(page=visit.options["page"])) if is_page else _view(visit)
    response.headers["Set-Cookie"] = cookie
    return response


def _is_front_end(visit: Visit) -> bool:
    """A site may have given one of its searches the name `pages`."""
    request = visit.request
    is_search = request.path == PAGES and request.method in ("GET", "HEAD")
    return is_search and bool(front_end_file(visit.folder.data, "pages"))


def _indexnow(visit: Visit) -> Response:
    """The key stands in for a login."""
    from searchkit.visitors.indexnow import LARGEST_POST

    visit.visitor.check_address()
    visit.request.read_body(LARGEST_POST, "IndexNow")
    if visit.front_end.searchd and visit.request.under_cgi:
        return _forward(visit)
    from searchkit.web.pages import submissions

    return submissions.changed_pages(visit)


def _preflight(request: Request) -> Response:
    response = Response("", "text/plain")
    asked = request.header("Access-Control-Request-Headers")
    response.headers |= {
        "Access-Control-Allow-Methods": "GET, HEAD, POST",
        "Access-Control-Allow-Headers": asked if asked.isascii() and asked.isprintable() else "",
        "Access-Control-Max-Age": "3600",
    }
    return response


def _forward(visit: Visit) -> Response:
    """Pass a CGI program's request on to the searchd that its front end names."""
    from searchkit import searchd_client

    request, front_end = visit.request, visit.front_end
    headers = {name: request.header(name) for name in _PASSED_ON} | {
        FORWARDED: urlencode(front_end.forwarded()),
        "X-Forwarded-For": visit.visitor.address,
        "X-Forwarded-User": visit.visitor.user,
        "X-Forwarded-Groups": (
            request.header("X-Forwarded-Groups") if visit.visitor.proxied else ""
        ),
        "X-Searchkit-Base": visit.absolute(""),
    }
    method = "GET" if request.method == "HEAD" else request.method
    headers["X-Searchkit-Method"] = request.method
    try:
        line = f"{method} /{quote(request.program)}?{request.quoted_query_string()}"
        status, replied, body = searchd_client.request(
            front_end.searchd, line, headers, request.body
        )
    except OSError as error:
        raise IndexUnavailable(
            f"searchd at {front_end.searchd} does not answer ({error})", "start it"
        ) from None
    response = Response(body, "", status)
    response.headers = {
        name: value for name, value in replied.items() if name.lower() not in _NOT_PASSED_BACK
    }
    return response


def _find_front_end(visit: Visit) -> None:
    """Set the visit's front end and index.

    Only the program's name and the operator's files decide which index is searched.
    """
    request, data = visit.request, visit.folder.data
    name = request.program.removesuffix(".cgi")
    path = front_end_file(data, name)
    forwarded = fields_of(request.header(FORWARDED))
    known = path or request.program in CGI_PROGRAMS or (forwarded and layout.is_plain_name(name))
    if not known or name == request.program or (request.under_cgi and request.path):
        depth = request.environ.get("PATH_INFO", "").count("/") - (not request.under_cgi)
        visit.program = visit.asset_program = "../" * depth + "search.cgi"
        raise no_such_page()
    visit.front_end = front_end = read_front_end(data, path or front_end_file(data, "search"))
    if front_end.index:
        visit.folder = layout.IndexFolder(data, front_end.index)
    if forwarded.get("index", "") not in ("", visit.folder.name):
        raise IndexUnavailable(
            f"the front end {name} asks for another index than '{visit.folder.name}'",
            f"give this host a frontend/{name}.cnf too",
        )
    if forwarded:
        visit.front_end = front_end.with_forwarded(forwarded)


def _view(visit: Visit) -> Response:
    """Each view is imported when it is needed: a request that is forwarded needs none."""
    from searchkit.web.pages import forms, results

    if visit.view in ("addurl", "checkurl"):
        from searchkit.web.pages import submissions

        return submissions.addurl(visit) if visit.view == "addurl" else submissions.checkurl(visit)
    if visit.view == "suggest":
        return _completions(visit)
    if visit.view == "click":
        return results.click(visit)
    if visit.view == "instant":
        return _dialog_settings(visit)
    if visit.view != "search":
        return forms.advanced(visit) if visit.view == "advanced" else forms.help_page(visit)
    if visit.options["ch"]:
        from searchkit.web.pages.cached import cached_copy

        return cached_copy(visit)
    if visit.format == "html":
        return results.results_page(visit) if visit.options.has_query else forms.home(visit)
    if visit.format not in ("atom", "opensearch"):
        return results.as_data(visit, "search", visit.answer())
    from searchkit.web.pages import feeds

    return feeds.atom(visit, visit.answer()) if visit.format == "atom" else feeds.opensearch(visit)


def _completions(visit: Visit) -> Response:
    found = visit.searcher().complete(visit.options.for_search())
    answer: list[object] = [visit.options["q"], list(found)]
    if visit.request.fields.get("urls") == "on":
        pages = [url if url.startswith(("http://", "https://")) else "" for url in found.values()]
        answer += [[""] * len(found), pages]
    return json_response(answer, media_type="application/x-suggestions+json")


def _dialog_settings(visit: Visit) -> Response:
    from searchkit.text.languages import closest
    from searchkit.web.rendering import Page

    if not visit.front_end.names_language:
        spoken = closest([*visit.options.languages(), *visit.options.accepted()], LANGUAGES)
        visit.front_end = visit.front_end.with_forwarded({"language": min(spoken, default="")})
    page = Page(visit)
    names = (name for name in page.templates.texts if name.startswith("instant_"))
    words = {name.removeprefix("instant_"): page.plain(name) for name in names}
    front_end = visit.front_end
    return json_response(
        {
            "words": words,
            "clicks": visit.config.click_log,
            "language": front_end.language,
            "theme": front_end.theme or "both",
        }
    )


def _allow_origin(visit: Visit, response: Response) -> None:
    """Add the CORS header that AllowOrigin permits. HTML pages and reports never get one."""
    origin, allowed = visit.request.header("Origin"), visit.config.allow_origins
    is_page = visit.format == "html" and visit.request.method != "OPTIONS"
    if is_page or visit.view in (*REPORTS, "console", "pages", "metrics"):
        return
    if "*" in allowed:
        response.headers["Access-Control-Allow-Origin"] = "*"
    elif origin in [origin.lower().rstrip("/") for origin in allowed]:
        response.headers["Access-Control-Allow-Origin"] = origin
