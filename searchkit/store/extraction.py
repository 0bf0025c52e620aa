"""Turns a file into the version that crawl.db stores. This mostly runs in worker processes."""

import hashlib
import json
import math
import signal
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import compress
from operator import attrgetter
from typing import NamedTuple

from searchkit import urls
from searchkit.config.pages import PageRules
from searchkit.config.spider import SpiderConfig
from searchkit.core.blocks import CODE, HEADINGS, LINK
from searchkit.core.links import mark_entries, pack_links
from searchkit.extract import media_types, registry, sitemap, sketches
from searchkit.extract.converter import Converter, Ocr
from searchkit.extract.document import Document, FieldRule, Link, Unreadable
from searchkit.extract.format import Original, ReadOptions
from searchkit.extract.html import content
from searchkit.extract.html.metadata import readers_in
from searchkit.extract.office import delimited
from searchkit.index.schema import ROW_READERS
from searchkit.storage import packing
from searchkit.text.file_types import RECORD_TYPE
from searchkit.text.guess import languages_of
from searchkit.text.languages import language_code
from searchkit.workers import Crashed, Workers, memory_limit

MOST_BAD_LINKS = 20
SHORT_TEXT = 200
MOST_MEMORY = 1 << 30
BATCH_FILES, BATCH_BYTES = 500, 1 << 20
SMALL_BATCH = 200_000  # bytes
# In the place of a link's menu text, these mark an entry of a sitemap index, and one of a feed.
NESTED_SITEMAP, FEED_ENTRY = "\tsitemap", "\tentry"
# In the place of an entry's name, this marks a link on a page that pages.cnf calls a listing.
ANY_NAME = "\tlisted"
# Their readers neither unpack anything nor call a library that might hang.
_HARMLESS_TYPES = (*media_types.HTML_TYPES, "text/plain", RECORD_TYPE)


class Version(NamedTuple):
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


class Extracted(NamedTuple):
    """A version, or why a file gave none."""

    version: Version | None
    outcome: str = "ok"  # or a key of `reasons.REASONS`
    detail: str = ""
    warnings: Sequence[tuple[str, str]] = ()  # log events, with details
    exceeded: str = ""  # the key in spider.cnf of a limit that cut it
    location: str | None = None  # where it redirects


CRASHED = Extracted(None, "unreadable", "it crashed or hung the parser")


class Batch(NamedTuple):
    """Files that a worker reads together. It also makes them, which for rows is half the work."""

    urls: list[str]
    make: Callable[[], list[Original]]
    is_small: bool  # so it is safe to read in any process, and not worth starting one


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


class Extraction:
    """Reads files under one configuration."""

    def __init__(self, config: SpiderConfig, makes_gists: bool = True) -> None:
        """Only a crawl that follows links has a use for gists."""
        self.config, self.makes_gists = config, makes_gists
        converters = {
            kind: Converter(output_type, command, config.converter_timeout)
            for kind, (output_type, command) in config.converters.items()
        }
        self._extractor = registry.Extractor(config.max_doc_size, config.max_file_size, converters)
        self.size_rule = self._extractor.size_rule
        self._readers: dict[tuple[str, bool], int] = {}
        self._options: dict[PageRules, ReadOptions] = {}
        self._seconds = math.ceil(config.converter_timeout + max(config.timeout, 30))

    def __reduce__(self) -> tuple[type["Extraction"], tuple[SpiderConfig, bool]]:
        return Extraction, (self.config, self.makes_gists)

    def is_current(self, kind: str | None, reader: int | None) -> bool:
        """Return True if a version of this type was extracted as it would be today."""
        if kind is None:
            return False
        return reader == self._reader_of(kind, False) or reader == self._reader_of(kind, True)

    def _reader_of(self, kind: str, is_cut: bool) -> int:
        """Return a number that changes whenever the same bytes would be read differently."""
        if (kind, is_cut) not in self._readers:
            config, found = self.config, self._extractor.format_of(kind)
            limits = is_cut and (config.max_doc_size, config.max_sitemap_urls)
            revision = found.revision if found else sitemap.REVISION
            way = (revision, config.converters.get(kind), limits)
            rules = config.pages.signature() if config.pages.has_fields() else ""
            described = f"{way!r}{self._settings_of(kind)}{rules}"
            self._readers[kind, is_cut] = zlib.crc32(described.encode())
        return self._readers[kind, is_cut]

    def _settings_of(self, kind: str) -> object:
        config, found = self.config, self._extractor.format_of(kind)
        if found is None:
            return ""
        if found.types == media_types.HTML_TYPES:
            return config.pages.signature()
        if found.has_parts:
            revisions = [known_format.revision for known_format in registry.FORMATS]
            return config.ocr_languages, config.max_cells, config.converters, revisions
        if found.types == (media_types.PDF_TYPE,):
            return config.ocr_languages
        if found.is_packed or found.types == delimited.FORMAT.types:
            return config.max_cells, config.max_doc_size
        return ""

    def read(self, original: Original, lists_cuts: bool = False) -> Document:
        """Return the document in a file, under the rules of pages.cnf."""
        rules = self.config.pages.rules_for(original.url)
        options = self._options.get(rules) or self._options_under(rules)
        document = self._extractor.read(
            original, options._replace(lists_cuts=True) if lists_cuts else options
        )
        document.is_listing = rules.is_listing
        return document

    def _options_under(self, rules: PageRules) -> ReadOptions:
        config = self.config
        ocr = Ocr(config.ocr_languages, config.converter_timeout, self._extend_alarm)
        self._options[rules] = ReadOptions(
            config.max_doc_size,
            rules.content,
            rules.ignore,
            most_cells=config.max_cells,
            ocr=ocr if ocr.languages else None,
            field_rules=tuple(FieldRule(*field) for field in rules.fields),
        )
        return self._options[rules]

    def _extend_alarm(self) -> None:
        if signal.alarm(0):
            signal.alarm(self._seconds)

    def extract_watched(self, original: Original, is_sitemap: bool = False) -> Extracted:
        """A parser that hangs in C cannot be interrupted. An alarm ends this process instead."""
        if (kind := registry.type_of(original)) == RECORD_TYPE and len(original.body) < SMALL_BATCH:
            return self.extract(original)
        found = self._extractor.format_of(kind)
        signal.alarm(self._seconds)
        try:
            if not (found and found.is_packed):
                return self.extract(original, is_sitemap)
            with memory_limit(MOST_MEMORY):
                return self.extract(original, is_sitemap)
        finally:
            signal.alarm(0)

    def extract(self, original: Original, is_sitemap: bool = False) -> Extracted:
        """It never raises."""
        try:
            return self._sitemap(original) if is_sitemap else self._page(original)
        except MemoryError:
            cause = f"it takes over {MOST_MEMORY >> 20:,} MB of memory to read"
            return Extracted(None, "unreadable", cause)
        except sitemap.SitemapTooLarge as error:
            return Extracted(None, "unreadable", str(error), exceeded="MaxSitemapSize")
        except Unreadable as error:
            return Extracted(None, "unreadable", str(error))
        except Exception as error:  # one bad page never stops a crawl
            problem = f"{type(error).__name__}: {error}"[:200]
            return Extracted(None, "unreadable", problem, [("internal", problem)])

    def batches(self, files: Iterable[Original]) -> Iterator[Batch]:
        """Group files for `extract_all`. No address comes twice in one batch."""
        waiting: dict[str, Original] = {}
        size = 0
        for file in files:
            if len(waiting) >= BATCH_FILES or size >= BATCH_BYTES or file.url in waiting:
                yield self._batch_of(waiting, size)
                waiting, size = {}, 0
            waiting[file.url] = file
            size += len(file.body)
        if waiting:
            yield self._batch_of(waiting, size)

    def _batch_of(self, files: dict[str, Original], size: int) -> Batch:
        types = set(map(registry.type_of, files.values()))
        is_harmless = types.issubset(_HARMLESS_TYPES) and types.isdisjoint(self.config.converters)
        make = list(files.values()).copy
        return Batch(list(files), make, is_harmless and size <= SMALL_BATCH)

    def extract_all(
        self, batches: Iterable[Batch], workers: Workers
    ) -> Iterator[tuple[list[str], list[Extracted]]]:
        """Yield each batch's addresses, with what their files gave."""
        return workers.map(
            partial(self._extract_batch, self.extract_watched),
            batches,
            is_small=attrgetter("is_small"),
            inline=partial(self._extract_batch, self.extract),
            after_crash=partial(self._extract_batch, self._extract_alone),
        )

    def _extract_batch(
        self, extract: Callable[[Original], Extracted], batch: Batch
    ) -> tuple[list[str], list[Extracted]]:
        return batch.urls, [self._refusal(file) or extract(file) for file in batch.make()]

    def _refusal(self, file: Original) -> Extracted | None:
        """Cut a file to its limit, as a fetch would, or else refuse it."""
        kind = registry.type_of(file)
        limit, can_cut = self.size_rule(kind)
        if not limit:
            return Extracted(None, "type", kind or "unknown")
        if len(file.body) > limit:
            if not can_cut:
                return Extracted(None, "too_large", f"over {limit:,} bytes")
            file.is_cut, file.body = True, file.body[:limit]
        return None

    def _extract_alone(self, original: Original) -> Extracted:
        try:
            return Workers.alone(partial(self.extract_watched, original))
        except Crashed:
            return CRASHED

    def _blank_version(
        self, original: Original, is_cut: bool
    ) -> tuple[int, str, str, int, bool, bool]:
        kind = registry.type_of(original)
        reader, size = self._reader_of(kind, is_cut), len(original.body)
        return (
            reader,
            digest_of(original),
            kind,
            size,
            original.is_rendered,
            original.ignores_robots,
        )

    def _sitemap(self, original: Original) -> Extracted:
        most, largest = self.config.max_sitemap_urls, self.config.max_sitemap_size
        entries = sitemap.read_sitemap(original.body, original.url, largest, most)
        links: dict[str, Link] = {}
        for entry in entries[:most]:
            link = Link(follow=True)
            link.listed_date, link.entry = entry.modified, entry.alternates
            if entry.is_sitemap or entry.is_of_feed:
                link.menu_text = NESTED_SITEMAP if entry.is_sitemap else FEED_ENTRY
            links.setdefault(entry.url, link)
        version = Version(
            *self._blank_version(original, len(entries) > most),
            unfit="sitemap",
            targets="\n".join(links),
            links=pack_links(links.values()),
        )
        if len(entries) > most:
            return _cut(version, [], "MaxSitemapUrls", f"{most:,}")
        return Extracted(version)

    def _page(self, original: Original) -> Extracted:
        document = self.read(original)
        if document.refresh and document.refresh != urls.without_route(original.url):
            return Extracted(None, "redirect", location=document.refresh)
        text = "\n".join(document.blocks)
        version, detail = self._version_of(original, document, text), ""
        warnings = [("bad_link", link) for link in document.bad_links[:MOST_BAD_LINKS]]
        if "\ufffd" in text:
            warnings.append(("charset", original.content_type))
        if damaged := document.damaged_pages:
            detail = f"without its damaged pages: {', '.join(map(str, damaged[:20]))}"
            warnings.append(("unreadable", detail))
        if document.cut:
            detail = document.cut
            warnings.append(("cut", detail))
        if original.is_cut:
            return _cut(version, warnings, "MaxDocSize", f"{len(original.body):,} bytes")
        return Extracted(version, "ok", detail, warnings)

    def version_of(self, original: Original) -> Version:
        document = self.read(original)
        return self._version_of(original, document, "\n".join(document.blocks))

    def _version_of(self, original: Original, document: Document, text: str) -> Version:
        blank = self._blank_version(original, original.is_cut)
        digest, kind = blank[1:3]
        _complete(document, original)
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
            *blank,
            unfit,
            textless,
            document.is_shell,
            hashlib.sha1((own_words or digest).encode()).hexdigest()[:24],
            "" if is_row else sketches.shape_of(text or own_words, original.url),
            sketches.gist_of(document, original.url) if self.makes_gists and not is_row else None,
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


def _cut(version: Version, warnings: list[tuple[str, str]], limit: str, amount: str) -> Extracted:
    warnings.append(("cut", f"{limit}, {amount}"))
    return Extracted(version, "ok", f"cut at {limit}, {amount}", warnings, limit)


def _complete(document: Document, original: Original) -> None:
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
