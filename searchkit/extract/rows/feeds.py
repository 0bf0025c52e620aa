"""Reads the items of a Google Merchant feed in XML, which is RSS or Atom."""

from collections.abc import Iterator
from typing import IO, Any

from lxml import etree

from searchkit.errors import UsageError


def rows_in(file: IO[bytes]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each item with its place. An element's name, without its prefix, is its column's."""
    items = etree.iterparse(file, tag=("{*}item", "{*}entry"), resolve_entities=False)
    try:
        for _, item in items:
            yield f"line {item.sourceline}", _children_of(item)
            item.clear()
    except etree.XMLSyntaxError as error:
        cause = f"the feed is cut off, or is no XML ({error.msg})"
        raise UsageError(cause, "export it again; nothing was changed") from None


def _children_of(element: etree._Element) -> dict[str, Any]:
    """Google's own element goes before the feed's of that name, such as Atom's `id`."""
    own: dict[str, list[Any]] = {}
    googles: dict[str, list[Any]] = {}
    for child in element.iterchildren("{*}*"):
        name = etree.QName(child)
        if child.get("rel", "alternate") == "alternate":
            columns = googles if "google" in (name.namespace or "") else own
            columns.setdefault(name.localname, []).append(_value_of(child, name.localname))
    return {name: found[0] if len(found) == 1 else found for name, found in (own | googles).items()}


def _value_of(element: etree._Element, name: str) -> Any:
    if len(element) and name not in ("description", "summary", "title"):
        return _children_of(element)
    return element.get("href") or " ".join(map(str, element.itertext()))
