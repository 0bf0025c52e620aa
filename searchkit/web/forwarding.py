"""Forwards a CGI program's request to the searchd that its front end names."""

from urllib.parse import quote, urlencode

from searchkit import searchd_client
from searchkit.errors import IndexUnavailable
from searchkit.web.access import FORWARDED
from searchkit.web.exchange import Response
from searchkit.web.visit import Visit

_PASSED_ON = ("Accept-Language", "Cache-Control", "Cookie", "Origin", "User-Agent")
_NOT_PASSED_BACK = (
    "connection",
    "content-length",
    "date",
    "keep-alive",
    "server",
    "transfer-encoding",
)


def forward(visit: Visit) -> Response:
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
    query = quote(request.query_string, safe="%&=+", encoding="latin-1", errors="replace")
    method = "GET" if request.method == "HEAD" else request.method
    headers["X-Searchkit-Method"] = request.method
    try:
        line = f"{method} /{quote(request.program)}?{query}"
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
