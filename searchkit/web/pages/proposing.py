"""Proposing a site, and asking what became of an address."""

import sqlite3
from contextlib import suppress
from ipaddress import ip_network

from searchkit import urls
from searchkit.admin.visitors.proposals_db import Visitors
from searchkit.crawl.db.verdicts import Verdicts
from searchkit.errors import IndexUnavailable, RequestError, UsageError
from searchkit.web.exchange import Response, json_response
from searchkit.web.options import LONGEST_ADDRESS
from searchkit.web.render.page import Page
from searchkit.web.visit import Visit


def _address(typed: str) -> str:
    if len(typed) > LONGEST_ADDRESS:
        raise RequestError(
            f"The limit for an address is {LONGEST_ADDRESS:,} characters.", code="limit"
        )
    with suppress(UsageError):
        url = urls.from_typed(typed)
        if url.startswith(urls.WEB_SCHEMES) and not urls.has_login(typed):
            return url
    raise RequestError(
        "That is not a web address. Write it like https://example.org/.", code="bad_url"
    )


def _outcome(visit: Visit, form: str, url: str, status: str) -> Response:
    if visit.format == "json":
        return json_response({"url": url, "status": status})
    if visit.format != "html":
        from searchkit.web.pages import feeds

        return feeds.record("address", {"url": url, "status": status})
    page = Page(visit)
    page.add(form, url="", Toutcome=page.render(f"url_{status}", url=url))
    return page.response(f"title_{form}")


def _is_rejected(visit: Visit, url: str) -> bool:
    return Verdicts(visit.searcher().overlay.verdicts()).rejects(url)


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
    url = _address(visit.request.fields.get("url", "").strip())
    if visit.searcher().find(url):
        return _outcome(visit, "addurl", url, "indexed")
    if _is_rejected(visit, url):
        return _outcome(visit, "addurl", url, "rejected")
    visitor = visit.visitor.address
    if ":" in visitor:  # one visitor has a whole IPv6 network
        with suppress(ValueError):
            visitor = visitor if "." in visitor else str(ip_network((visitor, 64), strict=False))
    try:
        with Visitors(visit.folder, create=True) as visitors:
            visitors.propose(url, visitor, visit.config.proposals_per_hour)
    except (OSError, sqlite3.Error) as error:
        raise IndexUnavailable(
            f"cannot store a proposal in {visit.folder.web} ({error})", "see `deploy --web-group`"
        ) from None
    return _outcome(visit, "addurl", url, "proposed")


def checkurl(visit: Visit) -> Response:
    typed = visit.request.fields.get("url", "").strip()
    if not typed:
        return _form(visit, "checkurl")
    if header := visit.searcher().find(typed[:LONGEST_ADDRESS]):
        return _outcome(visit, "checkurl", header.url, "indexed")
    url = _address(typed)
    if _is_rejected(visit, url):
        return _outcome(visit, "checkurl", url, "rejected")
    with suppress(OSError, sqlite3.Error), Visitors(visit.folder) as visitors:
        if not visitors.proposals().keys().isdisjoint(urls.spellings(url)):
            return _outcome(visit, "checkurl", url, "proposed")
    return _outcome(visit, "checkurl", url, "unknown")
