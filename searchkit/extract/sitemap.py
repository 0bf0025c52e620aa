"""Reads sitemaps: XML, an RSS or Atom feed, or a list of addresses, gzipped or not."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from searchkit import urls
from searchkit.extract.dates import parse_date
from searchkit.extract.document import Unreadable
from searchkit.extract.html.metadata import alternates_in
from searchkit.extract.media_types import GZIP_START

REVISION = 3
_BARE_AMPERSAND = re.compile(rb"&(?!(?:#\w+|amp|lt|gt|quot|apos);)")


class SitemapEntry(NamedTuple):
    url: str
    modified: int | None
    is_sitemap: bool  # a sitemap index lists other sitemaps
    is_of_feed: bool = False
    alternates: str = ""  # the page's translations, as JSON


class SitemapTooLarge(Unreadable):
    """A sitemap unpacks to more than MaxSitemapSize."""


def is_named_like_one(url: str) -> bool:
    """Return True if the address looks like that of a sitemap."""
    return url.lower().endswith((".xml", ".xml.gz", ".rss", ".atom"))


def is_typed_like_one(media_type: str | None) -> bool:
    return bool(
        re.fullmatch(r"(?:application|text)/(?:(?:x-)?(?:rss|atom|rdf)\+)?xml", media_type or "")
    )


def read_sitemap(body: bytes, url: str, most_bytes: int, most_urls: int) -> list[SitemapEntry]:
    """Return a sitemap's entries. It stops at one more than `most_urls`, to show an excess."""
    try:
        if body.startswith(GZIP_START):
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(most_bytes + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise Unreadable(f"the sitemap's gzip is damaged: {error}") from None
    if len(body) > most_bytes:
        raise SitemapTooLarge(f"the sitemap is larger than MaxSitemapSize, {most_bytes:,} bytes")
    links: list[SitemapEntry] = []
    for location, date, kind, translations in _entries(body):
        if target := urls.resolve_route(url, location) if location.strip() else None:
            alternates = json.dumps(alternates_in(url, translations)) if translations else ""
            is_sitemap, is_of_feed = kind == "sitemap", kind == "feed"
            links.append(SitemapEntry(target, parse_date(date), is_sitemap, is_of_feed, alternates))
        if len(links) > most_urls:
            break
    return links


def _entries(body: bytes) -> Iterator[tuple[str, str, str, list[tuple[str, str]]]]:
    """Yield (location, lastmod, kind, `hreflang` links) for each entry, as written."""
    # Templates often leave blank lines before the XML declaration, which XML forbids.
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    if body[:4].lower() == b"http":
        yield from ((line, "", "url", []) for line in body.decode(errors="replace").splitlines())
        return
    # After a bare & or an entity of HTML's, a lenient parser drops every later entity.
    if not body.startswith((b"\xff\xfe", b"\xfe\xff")) and b"<![CDATA[" not in body:
        body = _BARE_AMPERSAND.sub(b"&amp;", body)
    events = etree.iterparse(io.BytesIO(body), recover=True, resolve_entities=False)
    root_name = ""
    try:
        for _, element in events:
            root_name = _name(element)
            if root_name in ("url", "sitemap"):
                values = {_name(child): child.text or "" for child in reversed(element)}
                translations = [
                    (link.attrib["hreflang"], link.attrib["href"])
                    for link in element
                    if link.get("hreflang") and link.get("href")
                ]
                yield values.get("loc", ""), values.get("lastmod", ""), root_name, translations
                element.clear()
            elif root_name in ("item", "entry"):
                yield _feed_link(element), "", "feed", []
                element.clear()
    except etree.XMLSyntaxError as error:
        raise Unreadable(f"the sitemap is not XML: {error}") from None
    if root_name not in ("urlset", "sitemapindex", "rss", "feed", "rdf"):
        raise Unreadable("it is not a sitemap")


def _feed_link(item: etree._Element) -> str:
    links = (child for child in item if _name(child) == "link")
    alternates = (link for link in links if link.get("rel", "alternate") == "alternate")
    return next((child.get("href") or child.text or "" for child in alternates), "")


def _name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2].lower()
