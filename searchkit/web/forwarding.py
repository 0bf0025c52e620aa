"""Forwards a CGI program's request to the searchd that its front end names."""

from http.client import HTTPException
from urllib.parse import quote, urlencode

from searchkit.admin.services.searchd_client import connect
from searchkit.errors import IndexUnavailable
from searchkit.web.access import FORWARDED
from searchkit.web.exchange import Response
from searchkit.web.visit import Visit

_PASSED_ON = ("Cookie", "Origin", "User-Agent")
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
        FORWARDED: urlencode({"index": front_end.index, **front_end.defaults}),
        "X-Forwarded-For": visit.visitor.address,
        "X-Forwarded-User": visit.visitor.user,
        "X-Searchkit-Base": visit.absolute(""),
    }
    query = quote(request.query_string, safe="%&=+", encoding="latin-1", errors="replace")
    method = "GET" if request.method == "HEAD" else request.method
    try:
        connection = connect(front_end.searchd)
        sent = {name: value for name, value in headers.items() if value and min(value) >= " "}
        connection.request(method, f"/{quote(request.program)}?{query}", request.body or None, sent)
        reply = connection.getresponse()
        response = Response(reply.read(), "", reply.status)
        connection.close()
    except (OSError, HTTPException) as error:
        raise IndexUnavailable(
            f"searchd at {front_end.searchd} does not answer ({error})", "start it"
        ) from None
    response.headers = {
        name: value for name, value in reply.getheaders() if name.lower() not in _NOT_PASSED_BACK
    }
    return response
