"""Turns a reply into what is stored. This runs in worker processes."""

import hashlib
import math
import signal
import zlib
from dataclasses import dataclass, field, replace

from searchkit.config.spider import SpiderConfig
from searchkit.crawl.db.pages import LinkRow, Version
from searchkit.crawl.fetch import folder
from searchkit.crawl.fetch.fetcher import Response
from searchkit.crawl.policy import traps
from searchkit.extract import registry, sitemap
from searchkit.extract.converter import Converter
from searchkit.extract.dates import parse_date
from searchkit.extract.document import READER_VERSION, Document, Unreadable
from searchkit.storage import packing
from searchkit.text.guess import guess_language
from searchkit.text.languages import language_code

MOST_BAD_LINKS = 20
SHORT_TEXT = 200


@dataclass(frozen=True)
class Task:
    url: str
    is_sitemap: bool = False
    listed_date: int | None = None
    stored_digest: str | None = None
    file: str = ""
    root: str = ""


@dataclass
class Reading:
    response: Response
    content: Version | None = None
    warnings: list[tuple[str, str]] = field(default_factory=list)  # log events


def formats_of(config: SpiderConfig) -> registry.Formats:
    converters = {
        kind: Converter(output_type, command, config.converter_timeout)
        for kind, (output_type, command) in config.converters.items()
    }
    return registry.Formats(config.max_doc_size, config.max_file_size, converters)


def reader_of(config: SpiderConfig, kind: str, cut: bool) -> int:
    """Changes whenever the same bytes would be read differently."""
    limits = (config.max_doc_size, config.max_sitemap_urls)
    way = (READER_VERSION, config.converters.get(kind), cut and limits)
    return zlib.crc32(repr(way).encode())


def digest_of(response: Response) -> str:
    """Covers the headers that change how a page is read."""
    headers = f"{response.content_type} {response.robots} {response.canonical} {response.language}"
    digest = hashlib.sha1(headers.encode())
    digest.update(response.body)
    return digest.hexdigest()


def read(config: SpiderConfig, task: Task, response: Response | None) -> Reading:
    """With no reply, reads the task's file."""
    # A parser that hangs in C cannot be interrupted. The alarm ends this worker instead.
    signal.alarm(math.ceil(config.converter_timeout + max(config.timeout, 30)))
    try:
        return _read(config, task, response)
    except Unreadable as error:
        return Reading(Response("unreadable", str(error)))
    except Exception as error:  # one bad page never stops a crawl
        problem = f"{type(error).__name__}: {error}"[:200]
        return Reading(Response("unreadable", problem), None, [("internal", problem)])
    finally:
        signal.alarm(0)


def _read(config: SpiderConfig, task: Task, response: Response | None) -> Reading:
    readable = formats_of(config)
    if response is None:
        response, modified = folder.read_file(task.file, task.url, readable.size_rule)
    else:
        modified = task.listed_date or parse_date(response.last_modified)
    if response.outcome != "ok":
        return Reading(response)
    body, digest = response.body, digest_of(response)
    reading = Reading(replace(response, body=b""))
    if digest == task.stored_digest:
        reading.response.outcome = "unchanged"
        return reading
    if body.startswith(b"%PDF-"):
        response.content_type = registry.PDF_TYPE
    kind = registry.media_type(response.content_type)
    content = Version(reader_of(config, kind, False), digest, kind, len(body))
    if task.is_sitemap:
        most = config.max_sitemap_urls
        links = sitemap.read_sitemap(body, task.url, config.max_sitemap_size, most)
        content.links, content.unfit = links[:most], "sitemap"
        cut_at = f"MaxSitemapUrls, {most:,}" if len(links) > most else ""
    else:
        document = readable.read(body, response.content_type, task.url, task.root)
        if document.refresh and document.refresh != task.url:
            return Reading(replace(reading.response, outcome="redirect", location=document.refresh))
        document.modified = document.modified or modified
        _describe(content, document, response, task.url)
        content.original = packing.pack(body)
        reading.warnings += [("bad_link", link) for link in document.bad_links[:MOST_BAD_LINKS]]
        if any("\ufffd" in block for block in document.blocks):
            reading.warnings.append(("charset", response.content_type))
        if damaged := document.damaged_pages:
            reading.response.detail = f"without its damaged pages: {str(damaged[:20])[1:-1]}"
            reading.warnings.append(("unreadable", reading.response.detail))
        cut_at = f"MaxDocSize, {len(body):,} bytes" if response.cut else ""
    if cut_at:
        content.reader = reader_of(config, kind, True)
        reading.response.detail = f"cut at {cut_at}"
        reading.warnings.append(("cut", cut_at))
    reading.content = content
    return reading


def _describe(content: Version, document: Document, response: Response, url: str) -> None:
    text = "\n".join(document.blocks)
    document.robots += response.robots
    document.language = (
        document.language or language_code(response.language) or guess_language(text)
    )
    own_words = f"{document.title}\n{text}".strip()
    if len(text) < SHORT_TEXT:  # pages of a gallery may differ in nothing else
        own_words += document.description
    if "noindex" in document.robots:
        content.unfit = "noindex"
    elif not own_words and content.type != registry.PDF_TYPE:  # a scan is still found by its name
        content.unfit = "empty"
    content.fingerprint = hashlib.sha1((own_words or content.digest).encode()).hexdigest()[:24]
    content.shape = traps.shape_of(text or own_words, url)
    document.title = document.title or registry.name_of(url)
    content.length, content.title = len(text), document.title
    content.language, content.modified = document.language, document.modified
    content.canonical = document.canonical or response.canonical
    content.document = document.pack()
    if content.type in registry.HTML_TYPES and not response.cut:
        content.ids = "\n".join(document.ids)
    content.links = _link_rows(document)
    if content.canonical and content.canonical not in document.links:
        content.links.append((content.canonical, True, "", "", "", None))


def _link_rows(document: Document) -> list[LinkRow]:
    follow = "nofollow" not in document.robots
    return [
        (
            target,
            follow and link.follow,
            "\n".join(link.texts),
            link.menu_text,
            "\n".join(dict.fromkeys(link.fragments)),
            None,
        )
        for target, link in document.links.items()
    ]
