"""Defines the HTTP request and response that the views work with."""

from __future__ import annotations

import json
from urllib.parse import parse_qsl, quote

from searchkit.config.frontend import LIST_OPTIONS
from searchkit.errors import RequestError
from searchkit.lazy import Any

LONGEST_QUERY_STRING = 128 << 10
MOST_FIELDS = 100
STATUSES = {
    200: "OK",
    204: "No Content",
    301: "Moved Permanently",
    303: "See Other",
    304: "Not Modified",
    400: "Bad Request",
    401: "Unauthorized",
    403: "Forbidden",
    404: "Not Found",
    405: "Method Not Allowed",
    409: "Conflict",
    412: "Precondition Failed",
    413: "Content Too Large",
    414: "URI Too Long",
    415: "Unsupported Media Type",
    422: "Unprocessable Content",
    429: "Too Many Requests",
    500: "Internal Server Error",
    503: "Service Unavailable",
    507: "Insufficient Storage",
}
# Neither XML nor a header can carry these.
_CONTROLS = dict.fromkeys([*range(32), *range(127, 160), 0xFFFE, 0xFFFF], " ")


def fields_of(encoded: str) -> dict[str, str]:
    """Decode a query string or a form into the last value of each name, or all of a list's.

    `encoded` holds bytes as Latin-1, which is how WSGI gives them.
    """
    text = encoded.encode("latin-1", "replace").decode(errors="replace")
    try:
        pairs = parse_qsl(text, keep_blank_values=True, max_num_fields=MOST_FIELDS)
    except ValueError:
        cause = f"The limit is {MOST_FIELDS} options."
        raise RequestError(cause, code="limit", unit="options", number=MOST_FIELDS) from None
    fields: dict[str, str] = {}
    for name, value in pairs:
        earlier = fields.get(name, "") if name in LIST_OPTIONS else ""
        lines = value.split("\n") if name in LIST_OPTIONS else [value]
        fields[name] = "\n".join(
            filter(None, [earlier, *(line.translate(_CONTROLS) for line in lines)])
        )
    return fields


class Request:
    """An HTTP request. `fields` is empty until the query string and the body are read."""

    def __init__(self, environ: dict[str, Any]) -> None:
        self.environ = environ
        self.method: str = environ.get("REQUEST_METHOD", "GET").upper()
        self.under_cgi = "searchkit.program" in environ
        self.path: str = environ.get("PATH_INFO", "").removeprefix("/")
        self.program: str = (
            environ["searchkit.program"] if self.under_cgi else self.path or "search.cgi"
        )
        self.query_string: str = environ.get("QUERY_STRING", "")
        self.fields: dict[str, str] = {}
        self.body = b""

    def header(self, name: str) -> str:
        return str(self.environ.get("HTTP_" + name.upper().replace("-", "_"), ""))

    def quoted_query_string(self) -> str:
        """Return the query string with its raw bytes escaped, so that it can be passed on."""
        return quote(self.query_string, safe="%&=+", encoding="latin-1", errors="replace")

    def read_query_string(self) -> None:
        if len(self.query_string) > LONGEST_QUERY_STRING:
            raise RequestError("The address is too long.", code="limit", status=414)
        self.fields = fields_of(self.query_string)

    def read_form(self, limit: int) -> None:
        self.read_body(limit, "MaxPostSize")
        self.fields |= fields_of(self.body.decode("latin-1"))

    def read_body(self, limit: int, name: str) -> None:
        if self.method not in ("POST", "PUT"):
            return
        length = self.environ.get("CONTENT_LENGTH") or ""
        if length and not (length.isascii() and length.isdigit() and len(length) < 20):
            raise RequestError("The Content-Length is not a number.", code="bad_request")
        # A chunked body has no length, and can be read only where the server marks its end.
        size = (
            int(length)
            if length
            else (limit + 1 if self.environ.get("wsgi.input_terminated") else 0)
        )
        if not length or size <= limit:
            self.body = self.environ["wsgi.input"].read(size)
        if len(self.body) > limit or (length and size > limit):
            raise RequestError(
                f"The limit for a body is {limit:,} bytes ({name}).",
                code="limit",
                status=413,
                unit="bytes",
                number=limit,
            )

    def cookies(self) -> dict[str, str]:
        pairs = (piece.strip().partition("=") for piece in self.header("Cookie").split(";"))
        return {name: value.strip('"') for name, _, value in pairs}


class Response:
    """An HTTP response, whose default headers forbid scripts, shared caching and indexing."""

    def __init__(self, body: str | bytes, media_type: str, status: int = 200) -> None:
        self.body = body.encode(errors="replace") if isinstance(body, str) else body
        self.status = status
        self.headers = {
            "Content-Type": f"{media_type}; charset=utf-8",
            "Cache-Control": "private, no-cache",
            "Vary": "Accept-Language, Cookie, Origin",
            "Content-Security-Policy": "default-src 'none'; frame-ancestors 'self'",
            "X-Content-Type-Options": "nosniff",
            "X-Robots-Tag": "noindex, nofollow",
        }


def redirect(location: str, status: int = 303) -> Response:
    response = Response("", "text/plain", status)
    response.headers["Location"] = location
    return response


def json_response(
    value: object, status: int = 200, media_type: str = "application/json"
) -> Response:
    return Response(json.dumps(value, ensure_ascii=False) + "\n", media_type, status)


def no_such_page() -> RequestError:
    return RequestError("There is no such page.", code="not_found", status=404)
