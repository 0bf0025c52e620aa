"""Takes the addresses that others submit: a visitor's proposal, and a site's changes by IndexNow.

A visitor can also ask what has become of an address.
"""

import json
import sqlite3
from contextlib import suppress
from ipaddress import ip_network

from searchkit import urls
from searchkit.errors import IndexUnavailable, RequestError, UsageError
from searchkit.search.searcher import Searcher
from searchkit.visitors import indexnow
from searchkit.visitors.proposals_db import Verdicts, Visitors
from searchkit.web.exchange import Response, json_response
from searchkit.web.options import LONGEST_ADDRESS
from searchkit.web.pages.results import as_data
from searchkit.web.rendering import Page
from searchkit.web.visit import Visit


def _outcome(visit: Visit, form: str, url: str, status: str) -> Response:
    if visit.format != "html":
        return as_data(visit, "address", {"url": url, "status": status})
    page = Page(visit)
    page.add(form, url="", Toutcome=page.render(f"url_{status}", url=url))
    return page.response(f"title_{form}")


def _form(visit: Visit, form: str) -> Response:
    if visit.format != "html":
        raise RequestError(
            "Give the address as the option url", "a proposal is a POST.", code="bad_url"
        )
    page = Page(visit)
    page.add(form, url=visit.request.fields.get("url", "")[:LONGEST_ADDRESS])
    return page.response(f"title_{form}")


def addurl(visit: Visit) -> Response:
    if not visit.config.proposals:
        raise RequestError("This search takes no proposals.", code="proposals_off", status=403)
    if visit.request.method != "POST":
        return _form(visit, "addurl")
    typed = visit.request.fields.get("url", "").strip()
    return _outcome(visit, "addurl", *_propose(visit.searcher(), typed, visit.visitor.address))


def checkurl(visit: Visit) -> Response:
    typed = visit.request.fields.get("url", "").strip()
    if not typed:
        return _form(visit, "checkurl")
    return _outcome(visit, "checkurl", *_status_of(visit.searcher(), typed))


def _propose(searcher: Searcher, typed: str, visitor: str) -> tuple[str, str]:
    """Store a proposal from the visitor at that IP address, unless it is indexed or rejected.

    Return the address and its status.
    """
    url, folder = _web_address(typed), searcher.folder
    if searcher.find(url):
        return url, "indexed"
    if Verdicts(searcher.overlay.verdicts()).rejects(url):
        return url, "rejected"
    if ":" in visitor:  # one visitor has a whole IPv6 network
        with suppress(ValueError):
            visitor = visitor if "." in visitor else str(ip_network((visitor, 64), strict=False))
    try:
        with Visitors(folder, create=True) as visitors:
            visitors.propose(url, visitor, searcher.config.proposals_per_hour)
    except (OSError, sqlite3.Error) as error:
        raise IndexUnavailable(
            f"cannot store a proposal in {folder.web} ({error})", "see `deploy --web-group`"
        ) from None
    return url, "proposed"


def _status_of(searcher: Searcher, typed: str) -> tuple[str, str]:
    """Return a typed address and its status: indexed, rejected, proposed or unknown."""
    if header := searcher.find(typed[:LONGEST_ADDRESS]):
        return header.url, "indexed"
    url = _web_address(typed)
    if Verdicts(searcher.overlay.verdicts()).rejects(url):
        return url, "rejected"
    with suppress(OSError, sqlite3.Error), Visitors(searcher.folder) as visitors:
        if not visitors.proposals().keys().isdisjoint(urls.spellings(url)):
            return url, "proposed"
    return url, "unknown"


def _web_address(typed: str) -> str:
    """Return the normal form of a visitor's address, or raise RequestError."""
    if len(typed) > LONGEST_ADDRESS:
        cause = f"The limit for an address is {LONGEST_ADDRESS:,} characters."
        raise RequestError(cause, code="limit", unit="address", number=LONGEST_ADDRESS)
    with suppress(UsageError):
        url = urls.from_typed(typed)
        if url.startswith(urls.WEB_SCHEMES) and not urls.has_login(typed):
            return url
    raise RequestError(
        "That is not a web address. Write it like https://example.org/.", code="bad_url"
    )


def changed_pages(visit: Visit) -> Response:
    """Serve the IndexNow protocol, by which a site says that its pages have changed."""
    request = visit.request
    if request.method != "POST":
        given = {"key": request.fields.get("key"), "urlList": [request.fields.get("url")]}
    else:
        try:
            given = json.loads(request.body)
        except (ValueError, RecursionError):
            given = {}
        if not (isinstance(given, dict) and isinstance(given.get("host"), str)):
            raise RequestError("The body is JSON with host, key and urlList.", code="bad_request")
    indexnow.check_key(given.get("key"), visit.config.indexnow_keys)
    scopes = visit.searcher().summary.get("scopes", ())
    count = indexnow.submit(visit.folder, scopes, given.get("urlList"), given.get("host"))
    return json_response({"queued": count})
