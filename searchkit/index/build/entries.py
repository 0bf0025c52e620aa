"""Makes index entries, from a crawled document or from a stored row.

A document's terms follow from its entry alone. That is what lets a document be removed: its stored
entry is analysed again.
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
from searchkit.crawl.db.accepted import AcceptedDocument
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
    """All that the index knows of one document."""

    header: DocumentHeader
    layout: Layout
    blocks: list[str]
    labels: Labels

    def blocks_of(self, kinds: str) -> list[tuple[str, str]]:
        """Return the kind and the text of each block of these kinds."""
        found = re.finditer(f"[{kinds}]", self.layout.kinds)
        return [(each[0], self.blocks[each.start()]) for each in found]


@dataclass
class NewDocument:
    """A document to index, with its id there and what is known of its site."""

    id: int
    accepted: AcceptedDocument
    root: str
    repeated: frozenset[int]  # the hashes of its site's boilerplate
    host_size: int


def stored_entry(row: tuple[Any, ...]) -> IndexEntry:
    """Return the entry for a row from `Draft.stored`."""
    stored = StoredDocument(*row[:-1])
    labels = Labels(**json.loads(unpack(row[-1])))
    return IndexEntry(stored, stored.layout(), stored.blocks(), labels)


def new_entry(new: NewDocument) -> IndexEntry:
    """Return the entry for a crawled document, without its boilerplate."""
    accepted = new.accepted
    document = Document.unpack(accepted.packed)
    kept = boilerplate.own_blocks(document, new.repeated)
    header = DocumentHeader(
        id=new.id,
        url=accepted.url,
        version=accepted.version,
        host=accepted.host,
        title=document.title,
        type=accepted.type,
        language=document.language,
        size=accepted.size,
        modified=document.modified,
        fetched=accepted.fetched,
    )
    anchors = enumerate(map(document.anchors.__getitem__, kept))
    layout = Layout(
        kinds="".join(map(document.kinds.__getitem__, kept)),
        sections=[next(run) for _, run in groupby(anchors, key=itemgetter(1))],
        description=document.description,
        noarchive="noarchive" in document.robots,
    )
    inbound, menu_texts = _inbound(new)
    labels = Labels(
        own_title=boilerplate.own_title(document.title, new.repeated),
        keywords=document.keywords,
        path=_path_words(header.url, new.root),
        emphasis=list(dict.fromkeys(document.emphasis))[:MOST_LABELS],
        defined=list(dict.fromkeys(document.defined))[:MOST_LABELS],
        inbound=inbound,
        menu_texts=menu_texts,
        facets=_facets(header, accepted.docsets, accepted.targets),
    )
    return IndexEntry(header, layout, list(map(document.blocks.__getitem__, kept)), labels)


def _inbound(new: NewDocument) -> tuple[dict[str, int], list[str]]:
    """Return the texts of links to the page with their counts, and its menu texts.

    A link that the whole site repeats counts as a menu item, whatever its markup.
    """
    most = max(boilerplate.LEAST_PAGES, new.host_size * boilerplate.LEAST_SHARE)
    counts = Counter(new.accepted.link_texts.split("\n"))
    menus = Counter(new.accepted.menu_texts.split("\n"))
    for text, count in list(counts.items()):
        if count >= most or boilerplate.hash_of(text) in new.repeated:
            menus[text] += counts.pop(text)
    commonest = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:MOST_INBOUND_TEXTS]
    # A menu entry is on many pages; "next" leads to a page from only one.
    entries = sorted(text for text, count in menus.items() if text and count > 2)
    return {text: count for text, count in commonest if text}, entries[:MOST_INBOUND_TEXTS]


def _path_words(url: str, root: str) -> str:
    """Return the part of a URL that is the page's own, or the host's name for a home page."""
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
