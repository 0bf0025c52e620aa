"""Gathers all that is indexed of one document: its own text, and what describes it."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from searchkit import urls
from searchkit.core.blocks import Place
from searchkit.core.lines import without_controls
from searchkit.extract.document import Document
from searchkit.extract.media_types import HTML_TYPES, usual_suffix
from searchkit.index import clearance, schema
from searchkit.index.build import (
    boilerplate,
    listings,
    old_editions,
    quoting,
    sentences,
    translations,
)
from searchkit.index.documents import DocumentHeader
from searchkit.index.feed import NewDocument, Twin
from searchkit.index.quotes import Quote
from searchkit.readers import protection_in
from searchkit.text import fields
from searchkit.text.file_types import NAMES, short_name

MOST_INBOUND_TEXTS = 400
MOST_LABELS = 2_000
_NOT_WORDS = (fields.IMAGE, fields.CURRENCY)


@dataclass
class IndexEntry:
    header: DocumentHeader
    # Its text without boilerplate, block by block:
    kinds: str
    shown: list[str]
    blocks: list[str]  # empty where it only repeats another page
    anchors: list[str]
    own_title: str  # without the site's name
    keywords: str
    path: str
    emphasis: list[str]
    defined: list[str]
    weights: list[tuple[str, float]]  # that the author gave to some of its text
    inbound: dict[str, int]  # the text of links to it, and how many pages use each
    menu_texts: list[str]
    values: dict[str, set[str]]  # by keyword field
    numbers: list[tuple[str, float]]  # of the page's own fields
    columns: list[tuple[int, Place]]
    demotions: dict[str, float]  # the share of its score that it loses, by cause: see schema.py
    quotes: list[Quote]
    copies: list[tuple[str, str]]  # each one's address and protection

    def blocks_of(self, kinds: str) -> list[int]:
        """Return the numbers of the blocks of these kinds, unless they only repeat other pages."""
        found = map(re.Match.start, re.finditer(f"[{kinds}]", self.kinds))
        return list(filter(self.blocks.__getitem__, found))


def new_entry(new: NewDocument) -> IndexEntry:
    document = Document.unpack(new.packed)
    # Only a web page has a template around it. Letters that are alike keep all their words.
    kept = boilerplate.own_blocks(document, new.repeated if new.type in HTML_TYPES else set())
    own_fields = boilerplate.own_fields(document, new.repeated)
    numbers, columns = _numbers(own_fields), dict(document.columns)
    quotes = quoting.quotes_in(document, new.quotable)
    in_part = [source for source in new.repeated_from if not source.is_whole]
    quotes += sentences.quotes_in(document, set(kept), in_part)
    if quotes and quoting.repeats_any(document.description, quotes):
        document.description = ""
    listed = json.loads(new.alternates) if new.alternates else {}
    alternates = translations.as_crawled(
        new.url, new.root, document.language, document.alternates or listed
    )
    filing = translations.filing_of(new.url, document.language, alternates, new.language_folders)
    header = DocumentHeader(
        id=new.id,
        url=new.url,
        version=new.version,
        host=new.host,
        title=document.title,
        type=new.type,
        language=translations.languages_with(document.language, filing.partition(" ")[0]),
        size=new.size,
        modified=document.modified,
        fetched=new.fetched,
        page=new.page,
        filing=filing,
        goes_by_folder=bool(new.goes_by_folder),
        description=document.description,
        noarchive="noarchive" in document.robots,
        fields=json.dumps(own_fields, ensure_ascii=False) if own_fields else "",
    )
    is_plain = "".join(document.anchors).isprintable()
    inbound, menu_texts = _inbound(new)
    repeats = listings.repeats_in(document, kept, new.listed)
    unrepeated = shown = _only(kept, document.blocks)
    emphasis = list(dict.fromkeys(document.emphasis))[:MOST_LABELS]
    if repeats.blocks:
        unrepeated = ["" if at in repeats.blocks else document.blocks[at] for at in kept]
        emphasis = list(filter(" ".join(unrepeated).__contains__, emphasis))
    return IndexEntry(
        header=header,
        kinds="".join(_only(kept, document.kinds)),
        shown=shown,
        blocks=unrepeated,
        anchors=_only(
            kept, document.anchors if is_plain else list(map(without_controls, document.anchors))
        ),
        own_title=boilerplate.own_title(document.title, new.repeated),
        keywords=_keywords(document),
        path=_path_words(header.url, new.root),
        emphasis=emphasis,
        defined=list(dict.fromkeys(document.defined))[:MOST_LABELS],
        weights=_within(unrepeated, document.weights),
        inbound=inbound,
        menu_texts=menu_texts,
        values=_keyword_values(header, new, document) | _field_values(own_fields),
        numbers=numbers,
        columns=[(at, columns[n]) for at, n in enumerate(kept) if n in columns] if columns else [],
        demotions=_demotions(document, repeats, new.twin),
        quotes=quotes,
        copies=[
            (url, protection)
            for url, protection, packed in new.copies
            if packed == new.packed or _says_the_same(Document.unpack(packed), document)
        ],
    )


def _only(kept: list[int], items: Sequence[str]) -> list[str]:
    return list(items if len(kept) == len(items) else map(items.__getitem__, kept))


def _within(blocks: list[str], weights: list[tuple[str, float]]) -> list[tuple[str, float]]:
    text = " ".join(blocks) if weights else ""
    return [pair for pair in weights if pair[0] in text]


def _says_the_same(copy: Document, document: Document) -> bool:
    """Copies have one title and text. Return True if they agree in all else that is shown."""
    return all(
        vars(copy)[name] == vars(document)[name] for name in ("description", "keywords", "fields")
    )


def _keywords(document: Document) -> str:
    """The words of a page's fields are searched as its keywords."""
    searchable = (values for name, values in document.fields.items() if name not in _NOT_WORDS)
    texts = [value for values in searchable for value in values if isinstance(value, str)]
    others = (text for text in texts if text not in document.keywords)
    return ", ".join(filter(None, [document.keywords, *others]))


def _numbers(page_fields: dict[str, fields.Values]) -> list[tuple[str, float]]:
    """A text that is only a number can be sorted and ranged as one too."""
    found = []
    for name, values in page_fields.items():
        numbers = (
            fields.plain_number(value) if isinstance(value, str) else value for value in values
        )
        found += [(fields.number_key(name), number) for number in numbers if number is not None]
    return found


def _field_values(page_fields: dict[str, fields.Values]) -> dict[str, set[str]]:
    pairs = [
        (name, value)
        for name, values in page_fields.items()
        if name != fields.IMAGE
        for value in values
    ]
    are_numbers = (name for name, value in pairs if not isinstance(value, str))
    return {
        "has": {*(name for name, _ in pairs), *map(fields.number_key, are_numbers)},
        "value": {fields.value_key(name, value) for name, value in pairs if isinstance(value, str)},
        "label": {f"{name}={value}" for name, value in pairs},
    }


def _demotions(
    document: Document, repeats: listings.Repeats, twin: Twin | None
) -> dict[str, float]:
    found = {}
    if repeats.is_listing and (share := listings.demotion_of(repeats)):
        found[schema.LISTING] = share
    if twin and old_editions.is_superseded(document, twin):
        found[schema.OLD_EDITION] = found[twin.old_edition] = old_editions.DEMOTION
    return found


def _inbound(new: NewDocument) -> tuple[dict[str, int], list[str]]:
    """Return the texts of links to the page with their counts, and its menu texts.

    A link that the whole site repeats counts as a menu item, whatever its markup.
    """
    most = max(boilerplate.LEAST_PAGES, new.host_size * boilerplate.LEAST_SHARE)
    counts = Counter(new.link_texts.replace("\t", "\n").split("\n"))
    menus = Counter(new.menu_texts.split("\n"))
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
    readable = unquote(f"{path} {query}").replace("+", " ").strip()
    return readable or urls.name_of(url).removeprefix("www.")


def _keyword_values(
    header: DocumentHeader, new: NewDocument, document: Document
) -> dict[str, set[str]]:
    labels = urls.name_of(header.url).split(".")
    suffix = posixpath.splitext(urls.path_of(header.url).partition("?")[0])[1][1:].lower()
    values = {
        "site": [header.host, *(".".join(labels[at:]) for at in range(len(labels)))],
        "lang": header.listed_languages,
        "translates": [header.translation_key],
        "bears": [
            schema.TRANSLATION * bool(header.translation_key),
            schema.OPT_IN * document.opts_in,
            schema.FILE_TIME * document.has_file_time,
        ],
        "stemmer": [header.stemmer],
        "filetype": [
            header.type,
            suffix,
            short_name(header.type),
            usual_suffix(header.type)[1:],
            *NAMES.get(header.type, "").split(),
        ],
        "docset": new.docsets.split(),
        "link": new.targets.split(),
        "aliases": new.aliases.split(),
        "page": [str(new.page)],
        "protection": clearance.protection_values(
            header.url,
            protection_in(new.protection),
            protection_in(new.latest_protection),
            document.readers,
        )
        + [
            clearance.value_of(protection_in(stored), source.url)
            for source in new.repeated_from
            if source.is_whole
            for stored in source.protections
        ],
        "readers": [
            f"{place} {name}".strip()
            for place, names in document.readers.items()
            for name in ("", *names)
        ],
    }
    return {"host": {header.host}} | {name: set(of_name) - {""} for name, of_name in values.items()}
