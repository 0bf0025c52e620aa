"""Takes pages and records over HTTP, at /pages.cgi. Each answer waits until the change is found."""

import io
import json
import re
from dataclasses import asdict

from searchkit import Index, Pushed
from searchkit.crawl.start_points import web_address
from searchkit.errors import Busy, Error, NotFound, RequestError, UsageError
from searchkit.extract.media_types import VAGUE_TYPES, media_type
from searchkit.web.application import LARGEST_PAGES
from searchkit.web.exchange import Request, Response, json_response

METHODS = ("PUT", "POST", "DELETE")
MOST_RECORDS = 10_000
_UNSTATED = (*VAGUE_TYPES, "application/x-www-form-urlencoded")  # the last is curl's default
_OF_ENCODINGS = b"\0\xef\xbb\xbf\xfe\xff"
_STATUSES = {"too_large": 413, "unpublished": 409, "blocked": 409}


def write(request: Request, index: Index, is_writable: bool) -> Response:
    """The caller has checked the login."""
    if request.method not in METHODS:
        response = _refusal(Error(f"Only {', '.join(METHODS)} are served", code="bad_method"), 405)
        response.headers["Allow"] = ", ".join(METHODS)
        return response
    if not is_writable:
        raise RequestError("Changes need `searchd --console`.", code="forbidden", status=403)
    # A browser adds the login to any site's request, and says where that comes from.
    if (request.header("Sec-Fetch-Site") or request.header("Origin")) not in ("", "same-origin"):
        raise RequestError("Another site's page may change nothing.", code="forbidden", status=403)
    request.read_body(LARGEST_PAGES, "pages.cgi")
    try:
        return _carry_out(request, index)
    except (UsageError, NotFound, Busy) as error:
        return _refusal(error, {NotFound: 404, Busy: 409}.get(type(error), 400))


def _refusal(error: Error, status: int) -> Response:
    return json_response(error.to_json(), status)


def _carry_out(request: Request, index: Index) -> Response:
    url, body = request.fields.get("url"), request.body
    if request.header("X-Searchkit-Readers"):
        cure = "name them in the page's meta tag, or in a record's `readers`"
        raise UsageError("a request's header cannot name readers", cure)
    if request.method == "POST":
        if sum(map(bool, map(bytes.strip, body.splitlines()))) > MOST_RECORDS:
            cause = f"The limit is {MOST_RECORDS:,} lines; send the rest in another request."
            raise RequestError(cause, code="limit", status=413)
        pushed = index.push_records(io.BytesIO(body), url=url)
        return json_response({"pages": list(map(_told, pushed))}, max(map(_status_of, pushed)))
    if not url:
        raise UsageError("the page has no address", "give it as ?url=, percent-encoded")
    url = web_address(url)
    if request.method == "DELETE":
        return json_response(asdict(index.remove(url)))
    if not body.strip():
        raise UsageError("the body is empty", "send the page, or DELETE it")
    stated = request.environ.get("CONTENT_TYPE", "")
    is_unstated = media_type(stated) in _UNSTATED
    # As text, a record would show its skipped columns, and to anyone.
    looks_like_json = re.match(rb'\s*(?:\[\s*)?\{\s*"', body[:200].translate(None, _OF_ENCODINGS))
    if media_type(stated).endswith("json") or looks_like_json:
        (one,) = index.push_records([_record_in(body)], url=url)
    else:
        (one,) = index.push_many([(url, body)], type=None if is_unstated else stated)
    return json_response(_told(one), _status_of(one))


def _record_in(body: bytes) -> dict[str, object]:
    try:
        return dict(json.loads(body).items())
    except (ValueError, AttributeError, RecursionError):
        raise UsageError("the body is no JSON object", "send one, or POST several") from None


def _told(page: Pushed) -> dict[str, object]:
    closed = page.closed and str(page.closed)
    told = {"url": page.url, "indexed": page.indexed, "reason": page.reason}
    return told | {"why": page.why, "closed": closed}


def _status_of(page: Pushed) -> int:
    return _STATUSES.get(page.reason, 422 if page.is_failure else 200)
