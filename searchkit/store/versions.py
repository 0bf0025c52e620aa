"""Packs a file and its document into the version that crawl.db stores."""

import hashlib
import json
from itertools import compress

import msgspec

from searchkit.core.blocks import CODE, HEADINGS, LINK
from searchkit.core.links import mark_entries, pack_links
from searchkit.extract import media_types, registry, sitemap, sketches
from searchkit.extract.document import Document, Link
from searchkit.extract.format import Original
from searchkit.extract.html import content
from searchkit.extract.html.metadata import readers_in
from searchkit.index.schema import ROW_READERS
from searchkit.storage import packing
from searchkit.text.file_types import RECORD_TYPE
from searchkit.text.guess import languages_of
from searchkit.text.languages import language_code

SHORT_TEXT = 200
# In the place of a link's menu text, these mark an entry of a sitemap index, and one of a feed.
NESTED_SITEMAP, FEED_ENTRY = "\tsitemap", "\tentry"
# In the place of an entry's name, this marks a link on a page that pages.cnf calls a listing.
ANY_NAME = "\tlisted"


class Version(msgspec.Struct, array_like=True, gc=False):
    """What one fetch of a page contained. The fields before `canonical` are its row's columns."""

    reader: int  # changes whenever the same bytes would be read differently
    digest: str  # of the bytes, and of the headers that change how they are read
    type: str
    size: int
    is_rendered: bool
    ignores_robots: bool
    unfit: str = ""  # why it cannot be indexed, if so: a key of `reasons.REASONS`
    textless: str = ""  # why it has no words beyond its title, if so: another such key
    is_shell: bool = False
    fingerprint: str = ""  # of the title and the main text
    shape: str = ""  # of the set of words, without numbers
    gist: bytes | None = None  # see extract/sketches.py
    length: int = 0
    title: str = ""
    headline: str = ""
    language: str = ""
    modified: int | None = None
    readers: str = ""  # those that the page names itself, as JSON
    canonical: str | None = None
    ids: str | None = None  # a line each; None where a link's #fragment cannot be checked
    document: bytes | None = None  # packed
    original: bytes | None = None  # packed
    headers: str | None = None  # the rest of the `Original`, as JSON
    sketch: bytes | None = None
    targets: str = ""  # the addresses that it links to, a line each
    links: bytes = b""  # packed


def digest_of(original: Original) -> str:
    """Return a hash of the bytes, and of the headers that change how they are read."""
    headers = (
        f"{original.content_type} {original.robots} {original.canonical} {original.language}"
        f"{original.file_name}{original.readers}"
    )
    for tag, address in original.alternates.items():
        headers += tag + address
    if original.row_readers:
        headers += "".join(f"\t{name}" for name in readers_in(original.row_readers))
    if original.is_rendered:
        headers += "r"
    if original.ignores_robots:
        headers += "i"
    digest = hashlib.sha1(headers.encode(errors="replace"))
    digest.update(original.body)
    return digest.hexdigest()


def of_sitemap(original: Original, entries: list[sitemap.SitemapEntry], reader: int) -> Version:
    links: dict[str, Link] = {}
    for entry in entries:
        link = Link(follow=True)
        link.listed_date, link.entry = entry.modified, entry.alternates
        if entry.is_sitemap or entry.is_of_feed:
            link.menu_text = NESTED_SITEMAP if entry.is_sitemap else FEED_ENTRY
        links.setdefault(entry.url, link)
    return Version(
        reader,
        digest_of(original),
        registry.type_of(original),
        len(original.body),
        original.is_rendered,
        original.ignores_robots,
        unfit="sitemap",
        targets="\n".join(links),
        links=pack_links(links.values()),
    )


def of_page(original: Original, document: Document, reader: int, makes_gist: bool) -> Version:
    """The document must have been through `complete`."""
    digest, kind, text = digest_of(original), registry.type_of(original), "\n".join(document.blocks)
    # A row is wanted at its address, however little it says. No crawl compares it with others.
    is_row = kind == RECORD_TYPE
    textless = "" if is_row else _textless(document, original, kind)
    own_words = original.url if is_row else _own_words(document, text)
    unfit = ""
    if "noindex" in document.robots:
        unfit = "noindex"
    elif not own_words and kind != media_types.PDF_TYPE:  # a scan is found by its name
        unfit = "empty"
    document.title = document.title or registry.title_from_address(original)
    canonical = document.canonical or original.canonical
    has_ids = kind in media_types.HTML_TYPES and not original.is_cut
    return Version(
        reader,
        digest,
        kind,
        len(original.body),
        original.is_rendered,
        original.ignores_robots,
        unfit,
        textless,
        document.is_shell,
        hashlib.sha1((own_words or digest).encode()).hexdigest()[:24],
        "" if is_row else sketches.shape_of(text or own_words, original.url),
        sketches.gist_of(document, original.url) if makes_gist and not is_row else None,
        len(text),
        document.title,
        document.headline(),
        document.language,
        document.modified,
        json.dumps(document.readers, sort_keys=True) if document.readers else "",
        canonical,
        "\n".join(document.ids) if has_ids else None,
        document.pack(),
        packing.pack(original.body),
        original.packed_headers(),
        None if is_row else sketches.packed_sketch(document),
        *_packed_links(document, [canonical, *sorted(original.alternates.values())]),
    )


def complete(original: Original, document: Document) -> Document:
    """Give a document what its headers say, and its language."""
    document.has_file_time = original.has_file_time and not document.modified
    document.modified = document.modified or original.modified
    document.robots = [] if original.ignores_robots else document.robots + original.robots
    document.alternates = document.alternates or original.alternates
    if original.readers and (header := readers_in(original.readers)):
        document.readers["header"] = header
    of_row = readers_in(original.row_readers) if original.row_readers else []
    if of_row and "meta" not in document.readers:
        document.readers[ROW_READERS] = of_row
    prose = document.blocks
    if CODE in document.kinds:
        prose = list(compress(prose, map(CODE.__ne__, document.kinds)))
    declared = document.language or (original.language and language_code(original.language))
    document.language = languages_of(prose, declared, document.title)
    return document


def _own_words(document: Document, text: str) -> str:
    """Return what two pages must share to be copies."""
    own_words = f"{document.title}\n{text}".strip()
    if len(text) < SHORT_TEXT:  # pages of a gallery may differ in nothing else
        own_words += document.description
    if own_words and (codes := document.fields.get("sku")):  # so may products
        own_words += str(codes)
    return own_words


def _textless(document: Document, original: Original, kind: str) -> str:
    """Return the reason why a document has no words beyond its title, or nothing if it has."""
    if document.is_shell and content.is_bare(document):
        return "script_shell"
    if kind == media_types.PDF_TYPE and not document.blocks:
        return "scan"
    if original.is_rendered and content.is_still_loading(document):
        return "no_text"
    has_text = document.description or document.kinds.strip(HEADINGS)
    return "" if has_text or document.words_beyond_title(1) else "no_text"


def _packed_links(document: Document, named: list[str | None]) -> tuple[str, bytes]:
    """Return the targets and the links. The addresses that it has `named` are followed too."""
    links, kinds = document.links, document.kinds
    if not (links or any(named)):
        return "", b""
    teased = {
        name
        for name, item in document.items()
        if kinds[item.start] != LINK or kinds[item.start : item.stop].strip(LINK)
    }
    mark_entries(links.values(), teased, ANY_NAME if document.is_listing else "")
    others = {url: Link(follow=True) for url in named if url and url not in links}
    packed = pack_links(links.values(), follow="nofollow" not in document.robots)
    return "\n".join([*links, *others]), packed + pack_links(others.values())
