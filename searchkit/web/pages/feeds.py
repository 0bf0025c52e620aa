"""Renders results and errors as XML or Atom, and writes the OpenSearch description."""

import time
from collections.abc import Mapping
from typing import Any

from lxml import etree

from searchkit.logs import iso_time
from searchkit.web.exchange import Response
from searchkit.web.rendering import Page
from searchkit.web.visit import Visit

ATOM = "http://www.w3.org/2005/Atom"
OPENSEARCH = "http://a9.com/-/spec/opensearch/1.1/"


def _add(
    parent: etree._Element, tag: str, text: object = None, /, **attributes: str
) -> etree._Element:
    element = etree.SubElement(parent, tag, attributes)
    if text is not None:
        element.text = str(text).lower() if isinstance(text, bool) else str(text)
    return element


def _response(
    root: etree._Element, media_type: str = "application/xml", status: int = 200
) -> Response:
    text = etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)
    return Response(text, media_type, status)


def _fill(element: etree._Element, values: Mapping[str, Any]) -> None:
    """Add a child element for each key of a JSON object, leaving out null values."""
    for name, value in values.items():
        if value is None:
            continue
        if name in ("fields", "facets"):
            _fill_fields(_add(element, name), value)
        elif name == "ranges":
            ranges = _add(element, name)
            for field, ends in value.items():
                _add(ranges, "field", name=field, min=str(ends["min"]), max=str(ends["max"]))
        elif isinstance(value, dict):
            _fill(_add(element, name), value)
        elif isinstance(value, list):
            _fill_list(_add(element, name), "result" if name == "results" else "item", value)
        else:
            _add(element, name, value)


def _fill_list(element: etree._Element, name: str, items: list[Any]) -> None:
    for item in items:
        if isinstance(item, list):  # a highlight
            _add(element, "mark", start=str(item[0]), end=str(item[1]))
        elif isinstance(item, dict):
            _fill(_add(element, name), item)
        else:
            _add(element, name, item)


def _fill_fields(element: etree._Element, fields: Mapping[str, Any]) -> None:
    """A field's name is a page's or a visitor's text, so it cannot be an element's."""
    for name, values in fields.items():
        field = _add(element, "field", name=name)
        for value in values:
            if isinstance(value, dict):
                _add(field, "value", value["value"], count=str(value["count"]))
            else:
                _add(field, "value", value)


def record(name: str, values: Mapping[str, Any], status: int = 200) -> Response:
    """Return a JSON object as an XML response whose root element is `name`."""
    root = etree.Element(name)
    _fill(root, values)
    return _response(root, status=status)


def _feed(visit: Visit, title: str, updated: float) -> etree._Element:
    feed = etree.Element("feed", xmlns=ATOM, nsmap={"opensearch": OPENSEARCH})
    feed_address = visit.absolute(visit.link(format="atom", page=visit.options["page"]))
    _add(feed, "title", title)
    _add(feed, "id", feed_address)
    _add(feed, "updated", iso_time(updated))
    _add(_add(feed, "author"), "name", feed_address.split("/")[2])
    _add(feed, "link", rel="self", href=feed_address)
    return feed


def atom(visit: Visit, found: Mapping[str, Any]) -> Response:
    published = visit.searcher().summary["published"]
    feed = _feed(visit, Page(visit).plain("title_results"), published)
    size, page = int(visit.options["ps"]), found["page"]
    as_html = visit.absolute(visit.link(format="html"))
    _add(feed, "link", rel="alternate", type="text/html", href=as_html)
    if page * size < found["total"]:
        following = visit.absolute(visit.link(format="atom", page=str(page + 1)))
        _add(feed, "link", rel="next", href=following)
    counts = {
        "totalResults": found["total"],
        "startIndex": (page - 1) * size + 1,
        "itemsPerPage": size,
    }
    for name, count in counts.items():
        _add(feed, f"{{{OPENSEARCH}}}{name}", count)
    for result in found["results"]:
        entry = _add(feed, "entry")
        _add(entry, "title", result["title"])
        _add(entry, "id", result["url"])
        _add(entry, "link", href=result["url"])
        _add(entry, "updated", result["modified"] or iso_time(published))
        _add(entry, "summary", result["snippet"])
    return _response(feed, "application/atom+xml")


def atom_error(visit: Visit, code: str, message: str, status: int) -> Response:
    feed = _feed(visit, message, time.time())
    _add(feed, "category", term=code)
    return _response(feed, "application/atom+xml", status)


def opensearch(visit: Visit) -> Response:
    page, address = Page(visit), visit.absolute(visit.program)
    root = etree.Element("OpenSearchDescription", xmlns=OPENSEARCH)
    _add(root, "ShortName", page.plain("sitename")[:16])
    _add(root, "Description", page.plain("title"))
    _add(root, "InputEncoding", "UTF-8")
    templates = {
        "text/html": "format=html&page={startPage?}",
        "application/atom+xml": "format=atom&page={startPage?}",
        "application/x-suggestions+json": "view=suggest",
    }
    for media_type, options in templates.items():
        _add(root, "Url", type=media_type, template=f"{address}?q={{searchTerms}}&{options}")
    return _response(root, "application/opensearchdescription+xml")
