"""Finds the document that an operator means by an address or a path."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import OSA

from searchkit import urls
from searchkit.errors import NotFound, UsageError
from searchkit.index.documents import StoredDocument
from searchkit.search import matching
from searchkit.search.searcher import Searcher
from searchkit.store import sources
from searchkit.store.database import CrawlDb
from searchkit.store.sources import SourceRecord


def meanings(typed: str, folders: Sequence[SourceRecord] = ()) -> list[str]:
    """Return the URLs that a typed address or path may stand for, the likeliest first.

    A path in one of the crawled `folders` stands for the address that its file has there.
    """
    if not typed.strip():
        raise UsageError("the address is empty", "write it like https://example.org/page.html")
    is_path = typed.startswith(("/", "."))
    if not (is_path or os.path.lexists(typed.partition("/")[0])):
        return urls.spellings(typed)
    as_web = [] if is_path else matching.addresses(typed)  # a folder's name may be no possible host
    path = Path(os.path.abspath(typed))
    crawled = [
        url
        for folder in folders
        if (names := _names_within(path, Path(folder.address))) is not None
        for url in _of_path(typed, folder.base, names)
    ]
    return crawled + as_web + _of_path(typed, "file:///", path.parts[1:])


def _names_within(path: Path, folder: Path) -> Sequence[str] | None:
    """Return the parts of a path below a folder, or None if it is not in there.

    The folder may have been crawled through a symbolic link, or be typed through one.
    """
    for inner, outer in ((path, folder), (_real(path), _real(folder))):
        if inner.is_relative_to(outer):
            return inner.relative_to(outer).parts
    return None


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _of_path(typed: str, base: str, names: Sequence[str]) -> list[str]:
    url = urls.of_file(base, os.fsencode("/".join(names))).rstrip("/")
    if typed.endswith("/"):  # or `remove --prefix news/` would take newsletter.html too
        return [url + "/"]
    return [url + "/", url] if os.path.isdir(typed) else [url, url + "/"]


def meanings_in(db: CrawlDb, typed: str) -> list[str]:
    """Return the `meanings` of a typed address, given the folders that this index crawls."""
    return meanings(typed, sources.folders(db))


def nearest_of(url: str, known: Iterable[str]) -> str | None:
    """Return the known URL at the least edit distance, or None if there are none."""
    found = process.extractOne(url, known, scorer=OSA.distance)
    return found[0] if found else None


def document(searcher: Searcher, typed: str) -> StoredDocument:
    """Return the published document at a typed address, or raise NotFound with the nearest."""
    folder, meant = searcher.folder, meanings(typed)
    is_path = any(url.startswith("file:") for url in meant)
    if is_path and os.access(folder.crawl_db, os.W_OK):
        with CrawlDb(folder) as db:
            meant = meanings_in(db, typed)
    for url in meant:
        if header := searcher.find(url):
            return header
    nearest = nearest_of(meant[0], (header.url for header in searcher.headers()))
    hint = f"the nearest is {nearest}" if nearest else "the index is empty"
    raise NotFound(f"{typed} is not in the index", f"{hint}; `why` tells why")


def check_is_own(searcher: Searcher, header: StoredDocument) -> None:
    """Raise NotFound if another machine published this document to the shared cluster."""
    if not searcher.index.is_own(header):
        raise NotFound(f"{header.url} was published by another machine", "run this there")
