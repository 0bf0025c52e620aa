"""Stores the pages that are handed over, and makes them documents at once.

Reconciling, which looks at all pages, comes later.
"""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from searchkit.core.links import Link, pack_links
from searchkit.extract.format import Original
from searchkit.index.schema import ROW_READERS
from searchkit.logs import Log
from searchkit.readers import protection_in
from searchkit.storage.databases import insert_rows
from searchkit.store import changes, labels, links, protections, removals, sources
from searchkit.store.database import LIVE_ENTRY, CrawlDb
from searchkit.store.extraction import Batch, Extracted, Extraction
from searchkit.store.pages import Page, Pages, Write
from searchkit.store.protecting import Protector
from searchkit.text.file_types import RECORD_TYPE
from searchkit.workers import Workers, default_count

Outcome = tuple[str, str]  # a key of `reasons.REASONS`, and its detail
Docsets = Callable[[str], str]  # those of an address
INDEXED: Outcome = ("indexed", "")


def put_given(
    db: CrawlDb, extraction: Extraction, batches: Iterable[Batch], owner: str, docsets: Docsets
) -> Iterator[tuple[str, Outcome]]:
    """Store files, and yield what became of each. One that cannot be read changes nothing.

    `owner` is the address of the source that is to keep them. The caller must hold the publish
    lock, have erased what was removed, and have a transaction open.
    """
    given = _Given(db, extraction, owner, docsets)
    with Workers(default_count()) as workers:
        for addresses, results in extraction.extract_all(map(given.with_readers, batches), workers):
            yield from given.put(addresses, results)


def refusal_of(url: str, blocks: removals.Blocks, longest: int) -> Outcome | None:
    if len(url) > longest:
        return "url_too_long", f"MaxUrlLength {longest}"
    return ("blocked", "") if blocks.cover(url) else None


def keep_readers(file: Original, protection: str) -> Original:
    """A file keeps the readers that its server last named, and its row's unless it has some."""
    named = protection_in(protection).readers
    file.readers = _listed(named.get("header", ()))
    if file.row_readers is None:
        file.row_readers = _listed(named.get(ROW_READERS, ()))
    return file


def _listed(readers: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in readers)


def _keeping_readers(make: Callable[[], list[Original]], stored: dict[str, str]) -> list[Original]:
    return [keep_readers(file, stored.get(file.url, "")) for file in make()]


class _Given:
    def __init__(self, db: CrawlDb, extraction: Extraction, owner: str, docsets: Docsets) -> None:
        self.db, self.extraction, self.owner, self.docsets = db, extraction, owner, docsets
        self.pages, self.blocks = Pages(db), removals.Blocks(db)
        self.protector = Protector(db, extraction.config)
        self.log = Log(db.folder.logs, f"{db.folder.name}_spider")

    def with_readers(self, batch: Batch) -> Batch:
        query = "SELECT url, protection FROM pages WHERE url IN ? AND protection != ''"
        if stored := dict(self.db.among(query, batch.urls)):
            return batch._replace(make=partial(_keeping_readers, batch.make, stored))
        return batch

    def put(self, addresses: list[str], results: list[Extracted]) -> list[tuple[str, Outcome]]:
        outcomes, writes, now = [], [], time.time()
        longest = self.extraction.config.max_url_length
        for page, result in zip(self.pages.at(addresses), results, strict=True):
            url, version = page.url, result.version
            if refusal := refusal_of(url, self.blocks, longest):
                outcomes.append((url, refusal))
            elif version is None:
                self.log.write_outcome(url, result.outcome, result.detail, result.warnings)
                outcomes.append((url, (result.outcome, result.location or result.detail)))
            else:
                if result.warnings:
                    self.log.write_outcome(url, result.outcome, result.detail, result.warnings)
                is_stored = (page.digest, page.reader) == (version.digest, version.reader)
                page.outcome, page.detail, page.exceeded = "ok", result.detail, result.exceeded
                page.status = page.etag = page.last_modified = page.listed_date = None
                page.checked, page.target, page.failing_since = now, None, None
                protection = self.protector.protection_of(url)
                writes.append(Write(page, None if is_stored else version, protection))
                is_plain = not (version.unfit or result.detail)
                outcomes.append(
                    (url, INDEXED if is_plain else (version.unfit or "indexed", result.detail))
                )
        if writes:
            self._store(writes)
        return outcomes

    def _store(self, writes: list[Write]) -> None:
        db, pages = self.db, [page for page, _, _ in writes]
        known = [page.id for page in pages if page.id]
        self.pages.put(writes, are_given=True)
        unchanged = [page.content for page, version, _ in writes if not version]
        db.among("UPDATE contents SET is_given = 1 WHERE id IN ?", unchanged)
        protections.note_redirects(db, known)
        hold(db, pages, self.owner, self.docsets)
        accept(db, pages, self.docsets)
        removals.discard_versions(db, known)  # no crawl may ever come to tidy up


def hold(db: CrawlDb, pages: Sequence[Page], address: str, docsets: Docsets) -> None:
    """Give pages an entry of the pushing source at this address, which keeps them in the index.

    A table takes its rows' pages over from all other such sources.
    """
    query = "SELECT id, round FROM sources WHERE kind = ? AND address = ?"
    if not db.row(query, [sources.PUSH, address]):
        record = sources.remember(db, sources.SourceRecord(sources.PUSH, address, {}))
        sources.begin_round(db, record, sources.next_round(db))
        sources.finish_round(db, record)
    source, number = db.execute(query, [sources.PUSH, address]).fetchone()
    if address.startswith(sources.RECORDS):
        db.among(
            "DELETE FROM claims WHERE page IN ? "
            f"AND +source IN (SELECT id FROM sources WHERE kind = '{sources.PUSH}')",
            (page.id for page in pages),
        )
    db.execute(
        "INSERT OR REPLACE INTO claims (page, docsets, source, round, state, queue, role, depth, "
        "hops, barren, indexable, follow, reason, detail) "
        "SELECT key, value, ?, ?, 'done', '', 'start', 0, 0, 0, 1, 1, '', '' FROM json_each(?)",
        [source, number, json.dumps({page.id: docsets(page.url) for page in pages})],
    )


def is_crawled(db: CrawlDb, page: int) -> bool:
    """Return True if a source other than a push keeps the page."""
    query = (
        "SELECT 1 FROM claims k JOIN sources s ON s.id = k.source "
        f"WHERE k.page = ? AND s.kind != ? AND k.indexable AND {LIVE_ENTRY}"
    )
    return bool(db.value(query, [page, sources.PUSH]))


def is_given(db: CrawlDb, url: str) -> bool:
    query = "SELECT is_given FROM pages p JOIN contents c ON c.id = p.content WHERE url = ?"
    return bool(db.value(query, [url]))


def release_given(db: CrawlDb, pages: Sequence[int]) -> None:
    """Let pages that were pushed as files be fetched again."""
    db.among("UPDATE contents SET is_given = 0 WHERE page IN ?", pages)
    db.among(
        "DELETE FROM claims WHERE page IN ? AND source = "
        f"(SELECT id FROM sources WHERE kind = '{sources.PUSH}' AND address = '{sources.GIVEN}')",
        pages,
    )


def documents_among(db: CrawlDb, pages: Iterable[Page]) -> dict[int, int]:
    """Return the indexed version of each page that has one."""
    query = "SELECT page, content FROM documents WHERE page IN ?"
    return dict(db.among(query, (page.id for page in pages)))


def is_fit(page: Page) -> bool:
    return page.content is not None and page.unfit == ""


def accept(db: CrawlDb, pages: Sequence[Page], docsets: Docsets) -> None:
    """Make each page's latest version its document, or drop that if there is none to index."""
    ids, indexed = [page.id for page in pages], documents_among(db, pages)
    query = "SELECT page, document FROM aliases WHERE page IN ? OR document IN ?"
    aliased = {page for pair in db.among(query, ids) for page in pair}
    updates = []
    for page in pages:
        before, now = indexed.get(page.id), page.content if is_fit(page) else None
        if page.id not in aliased:
            if before != now:
                updates.append((page, before, now))
        else:
            _accept_aliased(db, page, docsets)
    _change_documents(db, updates, docsets)
    labels.update(db, ids)


def _accept_aliased(db: CrawlDb, page: Page, docsets: Docsets) -> None:
    """Accept a page that is, or has, an alias. It may bear on others, so it goes by itself."""
    before = documents_among(db, [page]).get(page.id)
    now = page.content if is_fit(page) else None
    is_copy = db.value(
        "SELECT 1 FROM aliases a JOIN documents d ON d.page = a.document "
        "JOIN contents c ON c.id = d.content JOIN pages original ON original.id = d.page "
        "WHERE a.page = ?1 AND (c.fingerprint = ?2 OR d.page = ?3) "
        "AND original.protection = (SELECT protection FROM pages WHERE id = ?1)",
        [page.id, page.fingerprint, page.canonical],
    )
    if before == now or is_copy:
        return
    if before:
        _unfold_a_copy(db, page.id, docsets(page.url))
    db.execute(
        "DELETE FROM aliases WHERE page = ?1 OR document = ?1 AND ?2 IS NULL", [page.id, now]
    )
    _change_documents(db, [(page, before, now)], docsets)


def _change_documents(
    db: CrawlDb, updates: Sequence[tuple[Page, int | None, int | None]], docsets: Docsets
) -> None:
    """Each update is a page, with its indexed version before and after."""
    if not updates:
        return
    versions = (content for _, *both in updates for content in both if content)
    linking = {row[0] for row in db.among("SELECT content FROM links WHERE content IN ?", versions)}
    relinked = [change for change in updates if change[1] in linking or change[2] in linking]
    for page, before, now in relinked:
        if before and now and page.type == RECORD_TYPE and now not in linking:
            _inherit_links(db, before, now)
    links.outdate_described(db, ((before, now) for _, before, now in relinked))
    db.among("DELETE FROM documents WHERE page IN ?", (page.id for page, old, _ in updates if old))
    changes.note_documents(db, (page.id for page, _, now in updates if not now))
    _add_documents(db, [(page.id, now, docsets(page.url)) for page, _, now in updates if now])
    changes.note_fetches(db)


def _inherit_links(db: CrawlDb, crawled: int, row: int) -> None:
    """A crawl still has to get past a page whose place a row has taken."""
    bare = (Link(link.follow) for link in links.of(db, crawled).values())
    links.add(db.connection, [(row, links.packed_of(db, crawled)[0], pack_links(bare))])


def _add_documents(db: CrawlDb, rows: list[tuple[int, int, str]]) -> None:
    query = "SELECT page, max(alternates) FROM claims WHERE page IN ? AND alternates != ''"
    alternates = dict(db.among(query + " GROUP BY page", (page for page, _, _ in rows)))
    insert_rows(db.connection, "documents", ((*row, alternates.get(row[0], "")) for row in rows))
    changes.note_documents(db, (page for page, _, _ in rows))


def _unfold_a_copy(db: CrawlDb, page: int, docsets: str) -> None:
    """Let one of a changing document's copies stand for the others, as they have not changed."""
    copy = db.row(
        "SELECT p.id, p.content FROM aliases a JOIN pages p ON p.id = a.page "
        "WHERE a.document = ? AND a.reason = 'duplicate' AND p.content IS NOT NULL "
        "ORDER BY length(p.url), p.url",
        [page],
    )
    if copy:
        db.execute("DELETE FROM aliases WHERE page = ?", [copy["id"]])
        db.execute(
            "UPDATE aliases SET document = ? WHERE document = ? AND reason = 'duplicate'",
            [copy["id"], page],
        )
        _add_documents(db, [(copy["id"], copy["content"], docsets)])
