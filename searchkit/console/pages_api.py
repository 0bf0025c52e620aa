"""Takes pages and records over HTTP, at /pages.cgi. Each answer waits until the change is found.

What RFC 9110 lets a request ask for is done or refused, and never passed over.
"""

import io
import json
import re
from contextlib import nullcontext
from dataclasses import asdict
from decimal import Decimal
from itertools import islice

from requests.exceptions import ContentDecodingError

from searchkit import Index, Pushed
from searchkit.console.kinds import folder_of
from searchkit.crawl.fetch import compression
from searchkit.crawl.start_points import web_address
from searchkit.errors import Busy, Error, RequestError, UsageError
from searchkit.extract.dates import parse_date
from searchkit.extract.media_types import VAGUE_TYPES, media_type
from searchkit.programs import LARGEST_PAGES
from searchkit.storage import locks
from searchkit.web.exchange import Request, Response, json_response

METHODS = ("PUT", "POST", "DELETE")
MOST_RECORDS = 10_000
_UNSTATED = (*VAGUE_TYPES, "application/x-www-form-urlencoded")  # the last is curl's default
_OF_ENCODINGS = b"\0\xef\xbb\xbf\xfe\xff"
_STATUSES = {"too_large": 413, "unpublished": 409, "blocked": 409}
_HEADERS = {405: {"Allow": ", ".join(METHODS)}, 415: {"Accept-Encoding": "gzip, deflate, br"}}
_CONDITIONS = ("If-Match", "If-None-Match", "If-Unmodified-Since")


def write(request: Request, index: Index, is_writable: bool) -> Response:
    """The caller has checked the login. An AdminUser may be told the cause of any failure."""
    try:
        _check(request, is_writable)
        request.read_body(LARGEST_PAGES, "pages.cgi")
        request.body = _decoded(request)
        return _carry_out(request, index)
    except Error as error:
        response = json_response(error.to_json(), 409 if isinstance(error, Busy) else error.status)
        response.headers |= _HEADERS.get(response.status, {})
        return response


def _check(request: Request, is_writable: bool) -> None:
    if request.method not in METHODS:
        raise RequestError(f"Only {', '.join(METHODS)} are served", code="bad_method", status=405)
    if not is_writable:
        raise RequestError("Changes need `searchd --console`.", code="forbidden", status=403)
    # A browser adds the login to any site's request, and says where that comes from.
    if (request.header("Sec-Fetch-Site") or request.header("Origin")) not in ("", "same-origin"):
        raise RequestError("Another site's page may change nothing.", code="forbidden", status=403)
    if request.header("X-Searchkit-Readers"):
        cure = "name them in the page's meta tag, or in a record's `readers`"
        raise UsageError("a request's header cannot name readers", cure)
    if request.header("Content-Range"):
        raise UsageError(
            "a part of a page cannot be stored", "send it whole, with no Content-Range"
        )
    if request.method == "POST" and any(map(request.header, _CONDITIONS)):
        raise _unmet("a POST has no one page for a condition to hold of", "PUT each row")


def _decoded(request: Request) -> bytes:
    pieces, size = [], 0
    try:
        coding = request.header("Content-Encoding") if request.body else ""
        for piece in compression.decoded(iter([request.body]), coding):
            pieces.append(piece)
            if (size := size + len(piece)) > LARGEST_PAGES:
                cause = f"The limit for a body is {LARGEST_PAGES:,} bytes, once it is unpacked."
                raise RequestError(cause, code="limit", status=413)
    except compression.UnknownCoding as error:
        cure = "send gzip, deflate, br or plain bytes"
        raise RequestError(f"{error} is unknown", cure, code="bad_request", status=415) from None
    except ContentDecodingError as error:
        raise UsageError(f"the body cannot be unpacked ({error})", "send it again") from None
    return b"".join(pieces)


def _unmet(cause: str, cure: str = "nothing was changed") -> RequestError:
    return RequestError(cause, cure, code="precondition_failed", status=412)


def _check_conditions(request: Request, index: Index, url: str) -> None:
    """Pages have no entity tags here, so only `*` can match."""
    match, none_match, since = (request.header(name).strip() for name in _CONDITIONS)
    if not (match or none_match or since):
        return
    if request.method == "DELETE":
        index.remove(url, dry_run=True)  # a 404 goes before a condition
    stored = index.stored_at(url)
    if match and not (stored and match == "*"):
        raise _unmet(f"If-Match does not hold for {url}")
    date = None if match else parse_date(since)
    if stored and date is not None and int(stored.timestamp()) > date:
        raise _unmet(f"{url} has changed since that time")
    if stored and none_match == "*":
        raise _unmet(f"{url} is there already")


def _carry_out(request: Request, index: Index) -> Response:
    url = request.fields.get("url")
    if request.method == "POST":
        lines = re.finditer(rb"\S[^\r\n]*", request.body)
        if next(islice(lines, MOST_RECORDS, None), None):
            cause = f"The limit is {MOST_RECORDS:,} lines; send the rest in another request."
            raise RequestError(cause, code="limit", status=413)
    elif not url:
        raise UsageError("the page has no address", "give it as ?url=, percent-encoded")
    # No other worker may write between a condition and its write.
    has_condition = any(map(request.header, _CONDITIONS))
    with locks.publish_lock(folder_of(index)) if has_condition else nullcontext():
        if request.method == "POST":
            pushed = _push_records(request, index, io.BytesIO(request.body), url)
            return json_response(
                {"pages": list(map(_as_json, pushed))}, max(map(_status_of, pushed))
            )
        url = web_address(url or "")
        _check_conditions(request, index, url)
        if request.method == "DELETE":
            return json_response(asdict(index.remove(url)))
        page = _put(request, index, url)
        return json_response(_as_json(page), _status_of(page))


def _put(request: Request, index: Index, url: str) -> Pushed:
    body, stated = request.body, request.environ.get("CONTENT_TYPE", "")
    if not body.strip():
        raise UsageError("the body is empty", "send the page, or DELETE it")
    # As text, a record would show its skipped columns, and to anyone.
    looks_like_json = re.match(rb'\s*(?:\[\s*)?\{\s*"', body[:200].translate(None, _OF_ENCODINGS))
    if media_type(stated).endswith("json") or looks_like_json:
        return _push_records(request, index, [_record_in(body)], url)[0]
    kind = None if media_type(stated) in _UNSTATED else stated
    return index.push_many([(url, body)], type=kind)[0]


def _push_records(
    request: Request, index: Index, rows: io.BytesIO | list[dict[str, object]], url: str | None
) -> list[Pushed]:
    published = list(filter(None, request.fields.get("field", "").split(",")))
    all_rows = request.fields.get("all_rows") == "on"
    return index.push_records(rows, url=url, field=published, all_rows=all_rows)


def _record_in(body: bytes) -> dict[str, object]:
    try:
        return dict(json.loads(body, parse_float=Decimal).items())
    except (ValueError, AttributeError, ArithmeticError, RecursionError):
        raise UsageError("the body is no JSON object", "send one, or POST several") from None


def _as_json(page: Pushed) -> dict[str, object]:
    closed = page.closed and str(page.closed)
    outcome = {"url": page.url, "indexed": page.indexed, "reason": page.reason, "why": page.why}
    return outcome | {"closed": closed, "withheld": page.withheld, "unread": page.unread}


def _status_of(page: Pushed) -> int:
    return _STATUSES.get(page.reason, 422 if page.is_failure else 200)
