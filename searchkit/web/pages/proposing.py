"""Serves the pages where a visitor proposes a site, or asks whether an address is indexed."""

import sqlite3
from contextlib import suppress
from ipaddress import ip_network
from typing import NamedTuple

from searchkit import urls
from searchkit.errors import IndexUnavailable, RequestError, UsageError
from searchkit.search.searcher import Searcher
from searchkit.visitors.proposals_db import Visitors
from searchkit.visitors.verdicts import Verdicts
from searchkit.web.exchange import Response, json_response
from searchkit.web.options import LONGEST_ADDRESS
from searchkit.web.render.page import Page
from searchkit.web.visit import Visit


def _outcome(visit: Visit, form: str, url: str, status: str) -> Response:
    if visit.format == "json":
        return json_response({"url": url, "status": status})
    if visit.format != "html":
        from searchkit.web.pages import feeds

        return feeds.record("address", {"url": url, "status": status})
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
    return _outcome(visit, "addurl", *propose(visit.searcher(), typed, visit.visitor.address))


def checkurl(visit: Visit) -> Response:
    typed = visit.request.fields.get("url", "").strip()
    if not typed:
        return _form(visit, "checkurl")
    return _outcome(visit, "checkurl", *status_of(visit.searcher(), typed))


class AddressStatus(NamedTuple):
    """What a visitor is told about an address."""

    url: str
    status: str  # "indexed", "proposed", "rejected" or "unknown"


def propose(searcher: Searcher, typed: str, visitor: str) -> AddressStatus:
    """Store a proposal from the visitor at that IP address, unless it is indexed or rejected."""
    url, folder = _web_address(typed), searcher.folder
    if searcher.find(url):
        return AddressStatus(url, "indexed")
    if Verdicts(searcher.overlay.verdicts()).rejects(url):
        return AddressStatus(url, "rejected")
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
    return AddressStatus(url, "proposed")


def status_of(searcher: Searcher, typed: str) -> AddressStatus:
    """Return whether a typed address is indexed, rejected, proposed or unknown."""
    if header := searcher.find(typed[:LONGEST_ADDRESS]):
        return AddressStatus(header.url, "indexed")
    url = _web_address(typed)
    if Verdicts(searcher.overlay.verdicts()).rejects(url):
        return AddressStatus(url, "rejected")
    with suppress(OSError, sqlite3.Error), Visitors(searcher.folder) as visitors:
        if not visitors.proposals().keys().isdisjoint(urls.spellings(url)):
            return AddressStatus(url, "proposed")
    return AddressStatus(url, "unknown")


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
