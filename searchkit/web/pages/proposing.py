"""Serves the pages where a visitor proposes a site, or asks whether an address is indexed."""

from searchkit.admin.visitors import proposing
from searchkit.errors import RequestError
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
    return _outcome(
        visit, "addurl", *proposing.propose(visit.searcher(), typed, visit.visitor.address)
    )


def checkurl(visit: Visit) -> Response:
    typed = visit.request.fields.get("url", "").strip()
    if not typed:
        return _form(visit, "checkurl")
    return _outcome(visit, "checkurl", *proposing.status_of(visit.searcher(), typed))
