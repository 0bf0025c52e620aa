"""Reads batches of files into versions, within their limits. This mostly runs in workers."""

import math
import signal
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from operator import attrgetter
from typing import NamedTuple, cast

import msgspec

from searchkit import urls
from searchkit.config.pages import PageRules
from searchkit.config.spider import SpiderConfig
from searchkit.extract import media_types, registry, sitemap
from searchkit.extract.converter import Converter, Ocr
from searchkit.extract.document import Document, FieldRule, Unreadable
from searchkit.extract.format import Original, ReadOptions
from searchkit.extract.office import delimited
from searchkit.store import versions
from searchkit.store.versions import Version
from searchkit.text.file_types import RECORD_TYPE
from searchkit.workers import Crashed, Structs, Workers, in_groups, memory_limit

MOST_BAD_LINKS = 20
MOST_MEMORY = 1 << 30
BATCH_FILES, BATCH_BYTES = 500, 1 << 20
SMALL_BATCH = 200_000  # bytes
GROUP_BYTES, OBJECT_BYTES = 200_000, 3_000  # the second is what a file takes beside its text
# Their readers neither unpack anything nor call a library that might hang.
_HARMLESS_TYPES = (*media_types.HTML_TYPES, "text/plain", RECORD_TYPE)


class Extracted(msgspec.Struct, array_like=True, gc=False):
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

    def extract(
        self, originals: list[Original], are_sitemaps: bool = False, is_watched: bool = True
    ) -> list[Extracted]:
        """Return what each file gave. It never raises.

        Each step takes a group of files before the next. Both its code and their text then stay in
        the processor's cache, which saves a quarter of the time.
        """
        groups = in_groups(originals, GROUP_BYTES, lambda file: len(file.body) + OBJECT_BYTES)
        return [found for some in groups for found in self._extract(some, are_sitemaps, is_watched)]

    def _extract(
        self, originals: list[Original], are_sitemaps: bool, is_watched: bool
    ) -> list[Extracted]:
        read = partial(self._read, are_sitemaps, is_watched)
        try:
            found = [_attempt(read, original) for original in originals]
            if is_watched:
                signal.alarm(self._seconds)
            for step in (versions.complete, self._page):
                found = [
                    state if isinstance(state, Extracted) else _attempt(step, original, state)
                    for original, state in zip(originals, found, strict=True)
                ]
        finally:
            if is_watched:
                signal.alarm(0)
        return cast(list[Extracted], found)

    def _read(self, is_sitemap: bool, is_watched: bool, original: Original) -> Document | Extracted:
        """A parser that hangs in C cannot be interrupted. An alarm ends this process instead."""
        kind = registry.type_of(original)
        if is_watched and (kind != RECORD_TYPE or len(original.body) > SMALL_BATCH):
            signal.alarm(self._seconds)
        if is_sitemap:
            return self._sitemap(original)
        limit, can_cut = self.size_rule(kind)
        if not limit:
            return Extracted(None, "type", kind or "unknown")
        if len(original.body) > limit:  # cut it as a fetch would
            if not can_cut:
                return Extracted(None, "too_large", f"over {limit:,} bytes")
            original.is_cut, original.body = True, original.body[:limit]
        if kind in _HARMLESS_TYPES:
            return self.read(original)
        # Its text may be far longer than the file, so it does not wait for the others.
        found = self._extractor.format_of(kind)
        with memory_limit(MOST_MEMORY) if found and found.is_packed else nullcontext():
            return self._page(original, versions.complete(original, self.read(original)))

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
        is_small = size <= SMALL_BATCH and self.are_harmless(files.values())
        return Batch(list(files), list(files.values()).copy, is_small)

    def are_harmless(self, files: Iterable[Original]) -> bool:
        types = set(map(registry.type_of, files))
        return types.issubset(_HARMLESS_TYPES) and types.isdisjoint(self.config.converters)

    def extract_all(
        self, batches: Iterable[Batch], workers: Workers
    ) -> Iterator[tuple[list[str], list[Extracted]]]:
        """Yield each batch's addresses, with what their files gave."""
        return workers.map(
            self._extract_batch,
            batches,
            is_small=attrgetter("is_small"),
            inline=partial(self._extract_batch, is_watched=False),
            after_crash=lambda batch: (batch.urls, list(map(self._extract_alone, batch.make()))),
        )

    def _extract_batch(
        self, batch: Batch, is_watched: bool = True
    ) -> tuple[list[str], list[Extracted]]:
        return batch.urls, Structs(Extracted, self.extract(batch.make(), is_watched=is_watched))

    def _extract_alone(self, original: Original) -> Extracted:
        try:
            return Workers.alone(partial(self.extract, [original]))[0]
        except Crashed:
            return CRASHED

    def _sitemap(self, original: Original) -> Extracted:
        most, largest = self.config.max_sitemap_urls, self.config.max_sitemap_size
        entries = sitemap.read_sitemap(original.body, original.url, largest, most)
        reader = self._reader_of(registry.type_of(original), len(entries) > most)
        version = versions.of_sitemap(original, entries[:most], reader)
        if len(entries) > most:
            return _cut(version, [], "MaxSitemapUrls", f"{most:,}")
        return Extracted(version)

    def _page(self, original: Original, document: Document) -> Extracted:
        if document.refresh and document.refresh != urls.without_route(original.url):
            return Extracted(None, "redirect", location=document.refresh)
        version, detail = self._version_of(original, document), ""
        warnings = [("bad_link", link) for link in document.bad_links[:MOST_BAD_LINKS]]
        if "\ufffd" in "".join(document.blocks):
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
        return self._version_of(original, versions.complete(original, self.read(original)))

    def _version_of(self, original: Original, document: Document) -> Version:
        reader = self._reader_of(registry.type_of(original), original.is_cut)
        return versions.of_page(original, document, reader, self.makes_gists)


def _attempt(step: Callable[..., Document | Extracted], *arguments: object) -> Document | Extracted:
    try:
        return step(*arguments)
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


def _cut(version: Version, warnings: list[tuple[str, str]], limit: str, amount: str) -> Extracted:
    warnings.append(("cut", f"{limit}, {amount}"))
    return Extracted(version, "ok", f"cut at {limit}, {amount}", warnings, limit)
