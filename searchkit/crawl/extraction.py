"""Turns a fetched file into the version that crawl.db stores. This runs in worker processes."""

import hashlib
import json
import math
import signal
import zlib
from dataclasses import replace
from functools import partial
from itertools import compress

from searchkit import urls
from searchkit.config.spider import SpiderConfig
from searchkit.core.blocks import CODE, HEADINGS, LINK
from searchkit.core.links import rows_of
from searchkit.crawl.fetch.fetcher import Fetcher, FetchRequest, Response
from searchkit.crawl.policy import traps
from searchkit.crawl.version import (
    ANY_NAME,
    FEED_ENTRY,
    NESTED_SITEMAP,
    StoredLink,
    Version,
    bare_link,
)
from searchkit.extract import media_types, registry, sitemap
from searchkit.extract.converter import Converter
from searchkit.extract.document import Document, Unreadable
from searchkit.extract.fields import FieldRule
from searchkit.extract.format import Original, ReadOptions
from searchkit.extract.html import shell
from searchkit.extract.html.metadata import readers_in
from searchkit.extract.ocr import Ocr
from searchkit.extract.office import delimited
from searchkit.extract.sketches import packed_sketch
from searchkit.index.schema import ROW_READERS
from searchkit.storage import packing
from searchkit.text.file_types import RECORD_TYPE
from searchkit.text.guess import languages_of
from searchkit.text.languages import language_code
from searchkit.workers import memory_limit

MOST_BAD_LINKS = 20
SHORT_TEXT = 200
MOST_MEMORY = 1 << 30


def extractor_of(config: SpiderConfig) -> registry.Extractor:
    converters = {
        kind: Converter(output_type, command, config.converter_timeout)
        for kind, (output_type, command) in config.converters.items()
    }
    return registry.Extractor(config.max_doc_size, config.max_file_size, converters)


def reader_of(config: SpiderConfig, kind: str, is_cut: bool) -> int:
    """Return a number that changes whenever the same bytes would be read differently."""
    found = extractor_of(config).format_of(kind)
    limits = (config.max_doc_size, config.max_sitemap_urls)
    way = (
        found.revision if found else sitemap.REVISION,
        config.converters.get(kind),
        is_cut and limits,
    )
    settings: object = ""
    if found and found.types == media_types.HTML_TYPES:
        settings = config.pages.signature()
    elif found and found.has_parts:
        settings = (
            config.ocr_languages,
            config.max_cells,
            config.converters,
            [known_format.revision for known_format in registry.FORMATS],
        )
    elif found and found.types == (media_types.PDF_TYPE,):
        settings = config.ocr_languages
    elif found and (found.is_packed or found.types == delimited.FORMAT.types):
        settings = (config.max_cells, config.max_doc_size)
    rules = config.pages.signature() if config.pages.has_fields() else ""
    return zlib.crc32(f"{way!r}{settings}{rules}".encode())


def read(config: SpiderConfig, original: Original, lists_cuts: bool = False) -> Document:
    """Return the document in a file, under the rules of pages.cnf."""
    rules = config.pages.rules_for(original.url)
    ocr = Ocr(config.ocr_languages, config.converter_timeout, partial(_extend_alarm, config))
    options = ReadOptions(
        config.max_doc_size,
        rules.content,
        rules.ignore,
        lists_cuts,
        config.max_cells,
        ocr if ocr.languages else None,
        tuple(FieldRule(*field) for field in rules.fields),
    )
    document = extractor_of(config).read(original, options)
    document.is_listing = rules.is_listing
    return document


def digest_of(original: Original) -> str:
    """Return a hash of the bytes, and of the headers that change how they are read."""
    headers = f"{original.content_type} {original.robots} {original.canonical} {original.language}"
    headers += (
        original.file_name
        + original.readers
        + "".join(map("".join, original.alternates.items()))
        + "".join(f"\t{name}" for name in readers_in(original.row_readers or ""))
        + "r" * original.is_rendered
        + "i" * original.ignores_robots
    )
    digest = hashlib.sha1(headers.encode(errors="replace"))
    digest.update(original.body)
    return digest.hexdigest()


def mark_if_unchanged(response: Response, stored_digest: str | None) -> None:
    """Turn the response into "unchanged" if its bytes are stored already, to skip extraction."""
    if response.original and stored_digest and digest_of(response.original) == stored_digest:
        response.outcome, response.original = "unchanged", None


def fetch_and_extract(
    config: SpiderConfig, fetcher: Fetcher, request: FetchRequest, stored_digest: str | None
) -> Response:
    """Read and extract a local file in one worker, so its bytes never pass between processes."""
    response = fetcher.fetch(request)
    mark_if_unchanged(response, stored_digest)
    return extract(config, response)


def extract(config: SpiderConfig, response: Response, is_sitemap: bool = False) -> Response:
    """Return the response with a version in the place of its original. It never raises."""
    original, response = response.original, replace(response, original=None, warnings=[])
    if original is None:
        return response
    _set_alarm(config)
    try:
        with memory_limit(MOST_MEMORY if _is_packed(config, original) else None):
            (_add_sitemap if is_sitemap else _add_page)(config, original, response)
        return response
    except MemoryError:
        return Response("unreadable", f"it takes over {MOST_MEMORY >> 20:,} MB of memory to read")
    except sitemap.SitemapTooLarge as error:
        return Response("unreadable", str(error), exceeded="MaxSitemapSize")
    except Unreadable as error:
        return Response("unreadable", str(error))
    except Exception as error:  # one bad page never stops a crawl
        problem = f"{type(error).__name__}: {error}"[:200]
        return Response("unreadable", problem, warnings=[("internal", problem)])
    finally:
        signal.alarm(0)


def _set_alarm(config: SpiderConfig) -> None:
    """A parser that hangs in C cannot be interrupted. The alarm ends this worker instead."""
    signal.alarm(math.ceil(config.converter_timeout + max(config.timeout, 30)))


def _extend_alarm(config: SpiderConfig) -> None:
    if signal.alarm(0):
        _set_alarm(config)


def _is_packed(config: SpiderConfig, original: Original) -> bool:
    found = extractor_of(config).format_of(registry.type_of(original))
    return found is not None and found.is_packed


def _blank_version(config: SpiderConfig, original: Original, is_cut: bool) -> Version:
    kind = registry.type_of(original)
    version = Version(
        reader_of(config, kind, is_cut), digest_of(original), kind, len(original.body)
    )
    version.is_rendered, version.ignores_robots = original.is_rendered, original.ignores_robots
    return version


def _note_cut(response: Response, limit: str, amount: str) -> None:
    response.exceeded, response.detail = limit, f"cut at {limit}, {amount}"
    response.warnings.append(("cut", f"{limit}, {amount}"))


def _add_sitemap(config: SpiderConfig, original: Original, response: Response) -> None:
    most = config.max_sitemap_urls
    entries = sitemap.read_sitemap(original.body, original.url, config.max_sitemap_size, most)
    response.version = version = _blank_version(config, original, len(entries) > most)
    version.unfit = "sitemap"
    version.links = [
        bare_link(
            entry.url,
            NESTED_SITEMAP * entry.is_sitemap + FEED_ENTRY * entry.is_of_feed,
            entry.modified,
            entry.alternates,
        )
        for entry in entries[:most]
    ]
    if len(entries) > most:
        _note_cut(response, "MaxSitemapUrls", f"{most:,}")


def version_of(config: SpiderConfig, original: Original, document: Document) -> Version:
    version = _blank_version(config, original, original.is_cut)
    _describe(version, document, original)
    version.original = packing.pack(original.body)
    version.headers = original.packed_headers()
    return version


def _add_page(config: SpiderConfig, original: Original, response: Response) -> None:
    document = read(config, original)
    if document.refresh and document.refresh != urls.without_route(original.url):
        response.outcome, response.location = "redirect", document.refresh
        return
    response.version = version_of(config, original, document)
    response.warnings += [("bad_link", link) for link in document.bad_links[:MOST_BAD_LINKS]]
    if "\ufffd" in "".join(document.blocks):
        response.warnings.append(("charset", original.content_type))
    if damaged := document.damaged_pages:
        response.detail = f"without its damaged pages: {', '.join(map(str, damaged[:20]))}"
        response.warnings.append(("unreadable", response.detail))
    if document.cut:
        response.detail = document.cut
        response.warnings.append(("cut", document.cut))
    if original.is_cut:
        _note_cut(response, "MaxDocSize", f"{len(original.body):,} bytes")


def _describe(version: Version, document: Document, original: Original) -> None:
    """Complete the document from the headers, and fill in the version from the document."""
    text = "\n".join(document.blocks)
    document.has_file_time = original.has_file_time and not document.modified
    document.modified = document.modified or original.modified
    document.robots = [] if original.ignores_robots else document.robots + original.robots
    document.alternates = document.alternates or original.alternates
    if header := readers_in(original.readers):
        document.readers["header"] = header
    if "meta" not in document.readers and (of_row := readers_in(original.row_readers or "")):
        document.readers[ROW_READERS] = of_row
    version.readers = json.dumps(document.readers, sort_keys=True) if document.readers else ""
    prose = list(compress(document.blocks, map(CODE.__ne__, document.kinds)))
    declared = document.language or language_code(original.language)
    document.language = languages_of(prose, declared, document.title)
    version.textless, version.is_shell = (
        _textless(document, original, version.type),
        document.is_shell,
    )
    own_words = f"{document.title}\n{text}".strip()
    if len(text) < SHORT_TEXT:  # pages of a gallery may differ in nothing else
        own_words += document.description
    if own_words and (codes := document.fields.get("sku")):  # so may products
        own_words += str(codes)
    if version.type == RECORD_TYPE:  # a row is wanted at its address, however little it says
        own_words, version.textless = original.url, ""
    if "noindex" in document.robots:
        version.unfit = "noindex"
    elif not own_words and version.type != media_types.PDF_TYPE:  # a scan is found by its name
        version.unfit = "empty"
    version.fingerprint = hashlib.sha1((own_words or version.digest).encode()).hexdigest()[:24]
    version.shape = traps.shape_of(text or own_words, original.url)
    document.title = document.title or registry.title_from_address(original)
    version.gist, version.headline = traps.gist_of(document, original.url), document.headline()
    version.length, version.title = len(text), document.title
    version.language, version.modified = document.language, document.modified
    version.canonical = document.canonical or original.canonical
    version.document, version.sketch = document.pack(), packed_sketch(document)
    if version.type in media_types.HTML_TYPES and not original.is_cut:
        version.ids = "\n".join(document.ids)
    version.links = _stored_links(document)
    if version.canonical and version.canonical not in document.links:
        version.links.append(bare_link(version.canonical))
    linked = {*document.links, version.canonical}
    version.links += map(bare_link, sorted(set(original.alternates.values()) - linked))


def _textless(document: Document, original: Original, kind: str) -> str:
    """Return the reason why a document has no words beyond its title, or nothing if it has."""
    if document.is_shell and shell.is_bare(document):
        return "script_shell"
    if kind == media_types.PDF_TYPE and not document.blocks:
        return "scan"
    if original.is_rendered and shell.is_still_loading(document):
        return "no_text"
    has_text = document.description or document.kinds.strip(HEADINGS)
    return "" if has_text or document.words_beyond_title(1) else "no_text"


def _stored_links(document: Document) -> list[StoredLink]:
    follow = "nofollow" not in document.robots
    kinds, is_listing = document.kinds, bool(document.is_listing)
    teased = {
        name
        for name, item in document.items()
        if kinds[item.start] != LINK or kinds[item.start : item.stop].strip(LINK)
    }
    return rows_of(document.links, follow, teased, ANY_NAME * is_listing)
