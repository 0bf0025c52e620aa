"""Gathers all that is indexed of one document: its own text, and what describes it."""

import posixpath
import threading
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import filterfalse, starmap
from operator import attrgetter
from urllib.parse import unquote

import msgspec

from searchkit import urls
from searchkit.core.blocks import BLOCK_END, Place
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
    subjects,
    translations,
    values,
)
from searchkit.index.build.site import Order, Surroundings
from searchkit.index.documents import DocumentHeader
from searchkit.index.feed import Accepted, InboundLinks, Twin
from searchkit.index.passages import Quote, Redaction
from searchkit.readers import protection_in
from searchkit.text import editions, fields
from searchkit.text.analysis import Analyser
from searchkit.text.file_types import NAMES, RECORD_TYPE, short_name
from searchkit.text.languages import is_english

MOST_INBOUND_TEXTS = 400
MOST_LABELS = 2_000
REMEMBERED = 4_096

_PRODUCT = schema.demotion_term(schema.PRODUCT)

Keywords = dict[str, Collection[str]]  # by field: see schema.py


class IndexEntry(msgspec.Struct, gc=False):
    """What the core's inverter takes."""

    header: DocumentHeader
    # Its text without boilerplate, block by block:
    kinds: str
    shown: list[str]
    blocks: list[str]  # empty where it only repeats another page
    anchors: list[str]
    own_title: str  # without the site's name
    labels: dict[str, str]  # the text of each field that has one short text
    average_length: float  # of its site's texts
    keywords: Keywords
    numbers: list[tuple[str, float]]  # by number field
    links: InboundLinks
    inbound: dict[str, int]  # the text of those links, and how many pages use each
    menu_texts: Sequence[str]
    demotions: dict[str, float]  # the share of its score that it loses, by the cause's term
    values: Sequence[str] = ()  # of its fields, which count as headings do
    product: tuple[subjects.Fields, subjects.Roles] | None = None  # if it is one
    implied: str = ""  # words that its title has in another form
    marked: Sequence[tuple[str, str]] = ()  # text fields, each with the words that it marks
    emphasis: Sequence[str] = ()
    defined: Sequence[str] = ()
    weights: Sequence[tuple[str, float]] = ()  # that the author gave to some of its text
    columns: Sequence[tuple[int, Place]] = ()
    copies: Sequence[tuple[str, str]] = ()  # each one's address and protection
    quotes: Sequence[Quote] = ()
    unquoted: str | None = None  # its text without those quotes


def new_entries(orders: Iterable[Order]) -> list[IndexEntry]:
    """Products are read in a pass of their own, whose code then stays in the processor's cache."""
    entries = list(starmap(_new_entry, orders))
    for entry in entries:
        if entry.product:
            _add_product(entry, *entry.product)
    return entries


def _new_entry(number: int, new: Accepted, around: Surroundings, twin: Twin | None) -> IndexEntry:
    document = Document.unpack(new.packed)
    kept: Sequence[int] = range(len(document.blocks))
    # Only a web page has a template around it. Letters that are alike keep all their words.
    if around.repeated and new.type in HTML_TYPES:
        kept = boilerplate.own_blocks(document, around.repeated)
    quotes = _quotes(document, kept, new) if new.quotable or new.repeated_from else []
    is_superseded = bool(twin and old_editions.is_superseded(document, twin))
    edition = old_editions.edition_of(new.url, document, around.edition_folders)
    own_fields = _fields(new, document, edition, around)
    filing = _filing(new, document, around)
    if edition and (is_superseded or old_editions.is_same_page(document, twin)):
        filing = (filing or f" {new.url}").replace(f"/{edition}/", "/*/", 1)
    header = _header(number, new, document, own_fields, filing)
    header.edition = editions.name_of(edition) if edition else ""
    roles = subjects.roles_of(tuple(document.fields))
    header.ends = subjects.end_of_event(own_fields, roles) if roles.times else None
    header.published = None if header.ends or roles.is_product else document.published
    repeats = listings.repeats_in(document, kept, new.listed)
    unrepeated = shown = _only(kept, document.blocks)
    if repeats and repeats.blocks:
        unrepeated = ["" if at in repeats.blocks else document.blocks[at] for at in kept]
    anchors = _only(kept, document.anchors)
    if not "".join(anchors).isprintable():
        anchors = list(map(without_controls, anchors))
    # A label is no word of its page. A row's `source` may be a column like any other.
    is_column = new.type == RECORD_TYPE and not new.label
    of_fields = values.indexed(own_fields, () if is_column else (fields.SOURCE,))
    entry = IndexEntry(
        header,
        document.kinds
        if len(kept) == len(document.kinds)
        else "".join(_only(kept, document.kinds)),
        shown,
        unrepeated,
        anchors,
        boilerplate.own_title(document.title, around.repeated),
        _labels(header, document, around.root, of_fields.words),
        around.average_length,
        _keywords(header, new, document),
        [(name, value) for name in schema.NUMBERS if (value := getattr(header, name)) is not None],
        new.links,
        *_inbound(new.links, around),
        _demotions(repeats, twin if is_superseded else None),
        of_fields.names,
    )
    if header.ends is not None or header.published is not None:
        _add_flag(entry, schema.DATED)
    elif roles.is_product or (new.type == RECORD_TYPE and not roles.is_person):
        entry.product = own_fields, roles
    entry.keywords.update(of_fields.keywords)
    entry.numbers += of_fields.numbers
    _add_markup(entry, document, kept)
    if new.copies:
        _add_copies(entry, new, document)
    if quotes:
        _add_quotes(entry, quotes)
    return entry


def _quotes(document: Document, kept: Sequence[int], new: Accepted) -> list[Quote]:
    """Return what the page quotes, and drop a description that repeats any of that."""
    quotes = quoting.quotes_in(document, new.quotable)
    in_part = [source for source in new.repeated_from if not source.is_whole]
    quotes += sentences.quotes_in(document, set(kept), in_part)
    if quotes and quoting.repeats_any(document.description, quotes):
        document.description = ""
    return quotes


def _fields(
    new: Accepted, document: Document, edition: str, around: Surroundings
) -> dict[str, fields.Values]:
    """Return a page's own fields, with its label and its version unless it states those."""
    found = boilerplate.own_fields(document, around.repeated)
    if new.label and fields.SOURCE not in found:
        found = found | {fields.SOURCE: [new.label]}
    if edition and fields.VERSION not in found:  # it also stands for its copies in other editions
        names = [editions.name_of(edition), *sorted(editions.versions_among(new.url, new.aliases))]
        found = found | {fields.VERSION: [*dict.fromkeys(names)]}
    return found


def _filing(new: Accepted, document: Document, around: Surroundings) -> str:
    alternates = document.alternates
    if alternates or new.alternates:
        alternates = alternates or msgspec.json.decode(new.alternates)
        alternates = translations.as_crawled(new.url, around.root, document.language, alternates)
    return translations.filing_of(new.url, document.language, alternates, around.language_folders)


def _header(
    number: int,
    new: Accepted,
    document: Document,
    own_fields: dict[str, fields.Values],
    filing: str,
) -> DocumentHeader:
    return DocumentHeader(
        id=number,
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
        goes_by_folder=new.goes_by_folder,
        description=document.description,
        noarchive="noarchive" in document.robots,
        fields=msgspec.json.encode(own_fields).decode() if own_fields else "",
    )


def _add_flag(entry: IndexEntry, flag: str) -> None:
    entry.keywords[schema.FLAGS] = [*entry.keywords[schema.FLAGS], flag]


def _add_markup(entry: IndexEntry, document: Document, kept: Sequence[int]) -> None:
    """Add what the author has marked in the text that is kept."""
    if document.emphasis:
        entry.emphasis = list(dict.fromkeys(document.emphasis))[:MOST_LABELS]
        if entry.blocks is not entry.shown:
            entry.emphasis = list(filter(" ".join(entry.blocks).__contains__, entry.emphasis))
    if document.defined:
        entry.defined = list(dict.fromkeys(document.defined))[:MOST_LABELS]
    if document.weights:
        text = " ".join(entry.blocks)
        entry.weights = [pair for pair in document.weights if pair[0] in text]
    if document.columns:
        places = dict(document.columns)
        entry.columns = [(at, places[block]) for at, block in enumerate(kept) if block in places]


def _add_copies(entry: IndexEntry, new: Accepted, document: Document) -> None:
    entry.copies = [
        (url, protection)
        for url, protection, packed in new.copies
        if packed == new.packed or _says_the_same(Document.unpack(packed), document)
    ]
    if entry.copies:
        _add_flag(entry, schema.COPIES)


def _add_quotes(entry: IndexEntry, quotes: list[Quote]) -> None:
    """Note the page's own text, and the terms that it has only in quotes."""
    entry.quotes = quotes
    entry.unquoted = BLOCK_END.join(map(Redaction(quotes).of, entry.blocks))
    held_by = _analyser(entry.header.stemmer, threading.get_ident()).held_by
    beside = (entry.labels.get(name, "") for name in schema.DEFAULT)
    own_terms = set(held_by(" ".join([entry.unquoted, *beside])))
    held = set(held_by(BLOCK_END.join(entry.blocks))) - own_terms
    for quote in quotes:
        quote.terms = sorted(held.intersection(held_by(" ".join(quote.texts()))))
    entry.keywords["quoted"] = {f"{term} {quote.url}" for quote in quotes for term in quote.terms}
    _add_flag(entry, schema.QUOTES)


@lru_cache(16)
def _analyser(language: str, _thread: int) -> Analyser:
    return Analyser(language)


def _only(kept: Sequence[int], items: Sequence[str]) -> list[str]:
    return list(items if len(kept) == len(items) else map(items.__getitem__, kept))


def _says_the_same(copy: Document, document: Document) -> bool:
    """Copies have one title and text. Return True if they agree in all else that is shown."""
    shown = attrgetter("description", "keywords", "fields")
    return bool(shown(copy) == shown(document))


def _labels(
    header: DocumentHeader, document: Document, root: str, words: list[str]
) -> dict[str, str]:
    """The words of a page's fields are searched as its keywords."""
    address, keywords = header.url.partition("//")[2], words
    if document.keywords:
        keywords = [document.keywords, *filterfalse(document.keywords.__contains__, words)]
    return {
        "title": header.title,
        "path": _path_words(header.url, root),
        "url": unquote(address) if "%" in address else address,
        "host": _name_of(header.host),
        "keywords": ", ".join(keywords),
        "description": header.description,
    }


@lru_cache(REMEMBERED)
def _name_of(host: str) -> str:
    return urls.name_of(f"//{host}/")


def _path_words(url: str, root: str) -> str:
    """Return the part of a URL that is the page's own, or the host's name for a home page."""
    path, _, query = url[len(root) :].partition("?")
    stem, suffix = _split_suffix(path)
    path = stem if suffix[1:].isalpha() else path
    folder, _, name = path.rpartition("/")
    path = folder if name == "index" else path.rstrip("/")
    readable = unquote(f"{path} {query}").replace("+", " ").strip()
    return readable or urls.name_of(url).removeprefix("www.")


def _split_suffix(path: str) -> tuple[str, str]:
    return posixpath.splitext(path) if "." in path else (path, "")


def _add_product(entry: IndexEntry, page_fields: subjects.Fields, roles: subjects.Roles) -> None:
    is_in_english = is_english(entry.header.stemmer)
    kinds, served, implied = subjects.product_of(entry.own_title, page_fields, roles, is_in_english)
    entry.marked = [("kind", kinds)]
    if served:
        entry.marked.append(("serves", served))
    if implied:
        entry.implied = implied
        entry.labels["keywords"] += f", {implied}"
    _add_flag(entry, schema.PRODUCT)
    if is_in_english:  # or nothing tells that it is of another kind than a query names
        entry.demotions[_PRODUCT] = 1
    if roles.stock and subjects.is_sold_out(page_fields, roles):
        entry.demotions[schema.demotion_term(schema.SOLD_OUT)] = subjects.SOLD_OUT_DEMOTION


def _demotions(repeats: listings.Repeats | None, twin: Twin | None) -> dict[str, float]:
    """`twin` is the page that supersedes this one."""
    found = {}
    if repeats and repeats.is_listing and (share := listings.demotion_of(repeats)):
        found[schema.demotion_term(schema.LISTING)] = share
    if twin:
        for cause in (schema.OLD_EDITION, twin.old_edition):
            found[schema.demotion_term(cause)] = old_editions.DEMOTION
    return found


def _inbound(links: InboundLinks, around: Surroundings) -> tuple[dict[str, int], Sequence[str]]:
    """Return the texts of links to the page with their counts, and its menu texts.

    A link that the whole site repeats counts as a menu item, whatever its markup.
    """
    if not links.sources:
        return {}, ()
    most = max(boilerplate.LEAST_PAGES, around.host_size * boilerplate.LEAST_SHARE)
    counts = Counter(links.texts.replace("\t", "\n").split("\n"))
    menus = Counter(links.menu_texts.split("\t"))
    for text, count in list(counts.items()):
        if count >= most or boilerplate.hash_of(text) in around.repeated:
            menus[text] += counts.pop(text)
    commonest = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:MOST_INBOUND_TEXTS]
    # A menu entry is on many pages; "next" leads to a page from only one.
    entries = sorted(text for text, count in menus.items() if text and count > 2)
    return {text: count for text, count in commonest if text}, entries[:MOST_INBOUND_TEXTS]


def _keywords(header: DocumentHeader, new: Accepted, document: Document) -> Keywords:
    url = header.url
    path = url.partition("?")[0]
    has_suffix = path.rfind(".") > path.rfind("/") or "#" in path
    suffix = _split_suffix(urls.path_of(path))[1][1:].lower() if has_suffix else ""
    keywords = _shared_keywords(header.host, header.type, suffix).copy()
    keywords["lang"] = header.listed_languages
    keywords["stemmer"], keywords["page"] = (header.stemmer,), (str(new.page),)
    keywords[schema.ADDRESS] = (url,)
    keywords[schema.TITLE_ORDER] = (fields.sort_key(header.title),)
    keywords["link"], keywords["aliases"] = new.targets, new.aliases
    keywords[schema.FLAGS] = marks = []
    if header.translation_key:
        keywords["translates"] = (header.translation_key,)
        marks.append(schema.TRANSLATION)
    if document.opts_in:
        marks.append(schema.OPT_IN)
    if document.has_file_time:
        marks.append(schema.FILE_TIME)
    if new.docsets:
        keywords["docset"] = new.docsets.split()
    if new.protection or new.latest_protection or new.repeated_from:
        keywords["protection"] = _protections(new, document)
    if document.readers:
        keywords["readers"] = [
            f"{place} {name}".strip()
            for place, names in document.readers.items()
            for name in ("", *names)
        ]
    return keywords


@lru_cache(REMEMBERED)
def _shared_keywords(host: str, kind: str, suffix: str) -> Keywords:
    labels = _name_of(host).split(".")
    domains = (".".join(labels[at:]) for at in range(len(labels)))
    types = {kind, suffix, short_name(kind), usual_suffix(kind)[1:], *NAMES.get(kind, "").split()}
    return {"host": (host,), "site": {host, *domains} - {""}, "filetype": types - {""}}


def _protections(new: Accepted, document: Document) -> list[str]:
    read_under, latest = protection_in(new.protection), protection_in(new.latest_protection)
    return clearance.protection_values(new.url, read_under, latest, document.readers) + [
        clearance.value_of(protection_in(stored), source.url)
        for source in new.repeated_from
        if source.is_whole
        for stored in source.protections
    ]
