"""An entry is all that the index knows of one document. Its terms follow from it alone.

That is what lets a document be removed: its stored entry is analysed again.
"""

import json
import posixpath
import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any
from urllib.parse import unquote

from searchkit import urls
from searchkit.extract.document import Document
from searchkit.index import facets
from searchkit.index.build import boilerplate
from searchkit.index.documents import DocumentHeader, Layout, StoredDocument, unpack
from searchkit.text.languages import stemmer_language

MOST_INBOUND_TEXTS = 400
MOST_LABELS = 2_000
_TYPE_NAMES = {
    "text/html": "html htm",
    "application/xhtml+xml": "html htm xhtml",
    "application/pdf": "pdf",
    "text/plain": "txt text",
}
_facet = lru_cache(20_000)(facets.facet)


@dataclass
class Labels:
    """What describes a document besides its text."""

    own_title: str
    keywords: str
    path: str
    emphasis: list[str]
    defined: list[str]
    inbound: dict[str, int]  # the text of links to it, and how many pages use each
    menu_texts: list[str]
    facets: str


@dataclass
class IndexEntry:
    header: DocumentHeader
    layout: Layout
    blocks: list[str]
    labels: Labels

    def blocks_of(self, kinds: str) -> list[tuple[str, str]]:
        """The kind and the text of each block of these kinds."""
        found = re.finditer(f"[{kinds}]", self.layout.kinds)
        return [(each[0], self.blocks[each.start()]) for each in found]


@dataclass
class Crawled:
    """A document as crawl.db gives it, with what is known of its site."""

    id: int
    row: dict[str, Any]
    inbound_texts: str
    menu_texts: str
    root: str
    repeated: frozenset[int]
    host_size: int


def stored_entry(row: tuple[Any, ...]) -> IndexEntry:
    record = StoredDocument(row)
    return IndexEntry(
        record, record.layout(), record.blocks(), Labels(**json.loads(unpack(row[-1])))
    )


def new_entry(crawled: Crawled) -> IndexEntry:
    row = crawled.row
    document = Document.unpack(row["document"])
    kept = boilerplate.own_blocks(document, crawled.repeated)
    header = DocumentHeader(
        (
            *(crawled.id, row["url"], row["version"], row["host"], document.title, row["type"]),
            *(document.language, row["size"], document.modified, row["fetched"]),
        )
    )
    anchors = enumerate(map(document.anchors.__getitem__, kept))
    layout = Layout(
        "".join(map(document.kinds.__getitem__, kept)),
        [next(run) for _, run in groupby(anchors, key=itemgetter(1))],
        document.description,
        "noarchive" in document.robots,
    )
    blocks = list(map(document.blocks.__getitem__, kept))
    inbound, menu_texts = _inbound(crawled)
    labels = Labels(
        boilerplate.own_title(document.title, crawled.repeated),
        document.keywords,
        _path_words(header.url, crawled.root),
        list(dict.fromkeys(document.emphasis))[:MOST_LABELS],
        list(dict.fromkeys(document.defined))[:MOST_LABELS],
        inbound,
        menu_texts,
        _facets(header, row["docsets"], row["targets"] or ""),
    )
    return IndexEntry(header, layout, blocks, labels)


def _inbound(crawled: Crawled) -> tuple[dict[str, int], list[str]]:
    """Links that the whole site repeats are navigation, whatever their markup."""
    most = max(boilerplate.LEAST_PAGES, crawled.host_size * boilerplate.LEAST_SHARE)
    counts = Counter(crawled.inbound_texts.split("\n"))
    menus = Counter(crawled.menu_texts.split("\n"))
    for text, count in list(counts.items()):
        if count >= most or boilerplate.hash_of(text) in crawled.repeated:
            menus[text] += counts.pop(text)
    commonest = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:MOST_INBOUND_TEXTS]
    # A menu entry is on many pages; "next" leads to a page from only one.
    entries = sorted(text for text, count in menus.items() if text and count > 2)
    return {text: count for text, count in commonest if text}, entries[:MOST_INBOUND_TEXTS]


def _path_words(url: str, root: str) -> str:
    """The part of an address that is the page's own. A home page has its host's name."""
    path, _, query = url[len(root) :].partition("?")
    stem, suffix = posixpath.splitext(path)
    path = stem if suffix[1:].isalpha() else path
    folder, _, name = path.rpartition("/")
    path = folder if name == "index" else path.rstrip("/")
    own = unquote(f"{path} {query}").replace("+", " ").strip()
    return own or urls.name_of(url).removeprefix("www.")


def _facets(header: DocumentHeader, docsets: str, targets: str) -> str:
    labels = urls.name_of(header.url).split(".")
    suffix = posixpath.splitext(urls.path_of(header.url).partition("?")[0])[1][1:].lower()
    values = {
        facets.STEMMER: [stemmer_language(header.language)],
        facets.LANGUAGE: [header.language],
        facets.TYPE: [header.type, suffix, *_TYPE_NAMES.get(header.type, "").split()],
        facets.SITE: [header.host, *(".".join(labels[at:]) for at in range(len(labels)))],
        facets.DOCSET: docsets.split(),
        facets.LINK: targets.split(),
    }
    terms = {_facet(kind, value) for kind, each in values.items() for value in each if value}
    return " ".join(sorted(terms))
