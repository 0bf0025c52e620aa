"""Gives the index in which a built site is read the access rules and blocks of the operator's."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from searchkit import urls
from searchkit.config.access import read_access
from searchkit.layout import IndexFolder
from searchkit.store import removals, sources
from searchkit.store.database import CrawlDb
from searchkit.store.overlay import changing, curated_tables


def scratch_index(index: IndexFolder, scratch: str) -> IndexFolder:
    """Return an empty index under the same access rules."""
    made, rules = IndexFolder(scratch), Path(index.file("access.cnf"))
    Path(made.path).mkdir()
    if rules.exists():
        shutil.copy(rules, made.path)
    return made


def copy_blocks(
    index: IndexFolder, scratch: IndexFolder, known: list[sources.SourceRecord], base: str | None
) -> None:
    """`base` stands in for the address of a site that names none, and may be any of the `known`.

    A block or a `Restrict` then holds for its path, since an export cannot be taken back.
    """
    blocks: list[tuple[str, bool]] = []
    if index.exists():
        with curated_tables(index) as tables:
            blocks += [(url, prefix) for url, prefix, _ in removals.blocks(tables)]
    if base:
        closing = (rule for rule in read_access(index).rules if rule.closes)
        closed = [*blocks, *((prefix, True) for rule in closing for prefix in rule.prefixes)]
        blocks += [(base + path, prefix) for url, prefix in closed for path in _paths(url, known)]
    if blocks:
        with CrawlDb(scratch, create=True) as db, changing(db):
            for url, prefix in blocks:
                removals.note_removal(db, url, prefix, block=True)
                if url.endswith("/") and not prefix:  # as the site calls that file
                    removals.note_removal(db, url + "index.html", prefix, block=True)


def _paths(url: str, known: list[sources.SourceRecord]) -> Iterator[str]:
    """Yield where an address lies under its host, and under each start point above it."""
    roots = {source.base for source in known if source.kind == sources.FOLDER}
    roots |= {urls.folder_of(source.address) for source in known if source.kind == sources.START}
    if url.startswith(urls.WEB_SCHEMES):
        roots.add(urls.origin_of(url) + "/")
    yield from (url.removeprefix(root) for root in roots if url.startswith(root) and url != root)
