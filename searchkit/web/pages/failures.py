"""Turns an exception into a response in the requested format. Only the log gets the details."""

from __future__ import annotations

from traceback import format_exception

from searchkit.errors import ConfigError, Error, IndexUnavailable, OlderFormat, RequestError
from searchkit.logs import Log, line
from searchkit.web.exchange import Response, json_response
from searchkit.web.pages import forms, narrowing
from searchkit.web.rendering import Page
from searchkit.web.visit import OUTCOME, Visit

_HEADERS = {
    401: {"WWW-Authenticate": 'Basic realm="searchkit", charset="UTF-8"'},
    405: {"Allow": "GET, HEAD, POST, OPTIONS"},
    429: {"Retry-After": "3600"},
    503: {"Retry-After": "60"},
}


def _logged(visit: Visit, error: Exception) -> RequestError:
    """Log an error of ours in full, and return the harmless one that the visitor is shown."""
    if not isinstance(error, Error):
        from searchkit.admin import damage

        error = damage.in_search(visit.folder) or error
    if isinstance(error, IndexUnavailable):
        event, details = "index_unavailable", str(error)
        shown = RequestError(
            "The search is not available just now. Try again later.", code=error.code, status=503
        )
        if isinstance(error, OlderFormat):
            cause = "The search has been upgraded. Its operator must run `searchkit index` once."
            shown = RequestError(cause, code=error.code, status=503, unit="upgraded")
    elif isinstance(error, ConfigError):
        event, details = "bad_configuration", str(error)
        shown = RequestError(
            "The search is not set up correctly. Its log tells why.", code=error.code, status=500
        )
    else:
        event, details = "internal", "".join(format_exception(error))
        shown = RequestError("The search failed. Its log tells why.", code="internal", status=500)
    written = Log(visit.folder.logs, f"{visit.folder.name}_searchd").write(event, details)
    if visit.request.under_cgi or not written:
        visit.request.environ["wsgi.errors"].write(f"searchkit: {line(event, details)}")
    return shown


def failure(visit: Visit, cause: Exception) -> Response:
    error = cause if isinstance(cause, RequestError) else _logged(visit, cause)
    code, message, status = error.code, str(error), error.status
    if visit.view == "search" and visit.options.has_query and status != 404:
        visit.request.environ[OUTCOME] = "failed" if status >= 500 else "refused"
    if visit.format == "json":
        response = json_response(error.to_json(), status)
    elif visit.format == "html":
        response = _page(visit, error)
    else:
        from searchkit.web.pages import feeds

        if visit.format == "atom":
            response = feeds.atom_error(visit, code, message, status)
        else:
            response = feeds.record("error", {"code": code, "message": message}, status)
    response.headers |= _HEADERS.get(status, {})
    return response


def _page(visit: Visit, error: RequestError) -> Response:
    visit.options.update(q=visit.options["q"][: visit.config.max_query_length])
    try:
        page = Page(visit)
    except Error:
        page = Page(visit, plain=True)
    if error.code == "bad_option":  # or every search from this page would fail too
        visit.options.update(s=visit.options.defaults["s"])
    particular = f"error_{error.code}"
    name = particular if particular in page.templates.texts else "error"
    # A visitor gets these, since the error's own words are English and name configuration keys.
    names = (f"message_{subject}" for subject in (error.unit, error.code, "internal"))
    message = page.plain(
        next(filter(page.templates.texts.__contains__, names)), number=page.number(error.number)
    )
    values = {"status": error.status, "code": error.code, "message": message}
    forms.carry(page, ["q"])
    narrowing.offer_chips(page)
    if visit.view in ("addurl", "checkurl") and error.code == "bad_url":
        typed = visit.request.fields.get("url", "")
        page.add(visit.view, url=typed, Toutcome=page.render("url_refused", **values))
    else:
        page.add(name, **values)
    return page.response("title_error", error.status)
