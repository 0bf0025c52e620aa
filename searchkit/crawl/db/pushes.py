"""Makes single pages documents at once. Reconciling, which looks at all pages, comes later."""

import time

from searchkit.crawl.db import sources
from searchkit.crawl.db.database import LIVE_ENTRY, CrawlDb
from searchkit.crawl.db.frontier import START, Frontier, FrontierEntry
from searchkit.crawl.db.pages import GIVEN_ETAG, Page
from searchkit.text.file_types import RECORD_TYPE

# Whether the page `p` has a file that its push has not accepted yet.
BEING_GIVEN = f"""(p.id IN (
    SELECT page FROM claims WHERE source = (
        SELECT id FROM sources WHERE kind = '{sources.PUSH}' AND address = '{sources.FETCHING}'
    )
) AND p.etag = '{GIVEN_ETAG}')"""


def hold(db: CrawlDb, page: int, address: str, docsets: str) -> None:
    """Give a page an entry of the pushing source at this address, which keeps it in the index.

    A table takes its rows' pages over from all other such sources.
    """
    query = "SELECT id, round FROM sources WHERE kind = ? AND address = ?"
    if not db.row(query, [sources.PUSH, address]):
        record = sources.remember(db, sources.SourceRecord(sources.PUSH, address, {}))
        sources.begin_round(db, record, sources.next_round(db))
        sources.finish_round(db, record)
    source, number = db.execute(query, [sources.PUSH, address]).fetchone()
    db.execute(
        "DELETE FROM claims WHERE page = ?1 AND (source = ?2 OR ?3 AND source IN ("
        "SELECT id FROM sources WHERE kind = 'push' AND address != ?4))",
        [page, source, address.startswith(sources.RECORDS), sources.FETCHING],
    )
    entry = FrontierEntry(page, source, number, "", START, "done", docsets=docsets)
    Frontier(db, [source]).offer(entry)


def take_back(db: CrawlDb) -> None:
    """Undo what a push of files had stored when it was cut off."""
    db.execute(
        f"""
        UPDATE pages AS p SET content = (SELECT content FROM documents WHERE page = p.id),
            etag = iif(EXISTS (
                SELECT 1 FROM claims k JOIN sources s ON s.id = k.source
                WHERE k.page = p.id AND s.kind = 'push' AND s.address NOT IN (?, ?)
            ), etag, NULL)
        WHERE {BEING_GIVEN}
        """,
        [sources.FETCHING, sources.FETCHED],
    )
    query = (
        "DELETE FROM claims WHERE source = (SELECT id FROM sources WHERE kind = ? AND address = ?)"
    )
    db.execute(query, [sources.PUSH, sources.FETCHING])


def is_crawled(db: CrawlDb, page: int) -> bool:
    """Return True if a source other than a push keeps the page."""
    query = (
        "SELECT 1 FROM claims k JOIN sources s ON s.id = k.source "
        f"WHERE k.page = ? AND s.kind != ? AND k.indexable AND {LIVE_ENTRY}"
    )
    return bool(db.value(query, [page, sources.PUSH]))


def is_given(db: CrawlDb, url: str) -> bool:
    return bool(db.value("SELECT etag = ? FROM pages WHERE url = ?", [GIVEN_ETAG, url]))


def release_given(db: CrawlDb, page: int) -> None:
    """Let a page that was pushed as a file be fetched again."""
    db.execute("UPDATE pages SET etag = NULL WHERE id = ? AND etag = ?", [page, GIVEN_ETAG])
    given = "(SELECT id FROM sources WHERE kind = ? AND address = ?)"
    db.execute(
        f"DELETE FROM claims WHERE page = ? AND source = {given}",
        [page, sources.PUSH, sources.GIVEN],
    )


def fetched_by(db: CrawlDb, source: int) -> list[int]:
    query = "SELECT page FROM claims WHERE source = ? AND state = 'done'"
    return [row[0] for row in db.execute(query, [source])]


def is_document(db: CrawlDb, page: int) -> bool:
    return bool(db.value("SELECT 1 FROM documents WHERE page = ?", [page]))


def is_fit(db: CrawlDb, page: Page) -> bool:
    return bool(db.value("SELECT unfit = '' FROM contents WHERE id = ?", [page.content]))


def accept(db: CrawlDb, page: Page, docsets: str) -> None:
    """Make the page's latest version its document, or drop that if there is none to index."""
    before = db.value("SELECT content FROM documents WHERE page = ?", [page.id])
    now = page.content if is_fit(db, page) else None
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
        _unfold_a_copy(db, page.id, docsets)
    if before and now and page.type == RECORD_TYPE:  # a crawl still has to get past its page
        db.execute(
            "INSERT OR IGNORE INTO links (content, target, follow, texts, menu_text, fragments) "
            "SELECT ?, target, follow, '', '', '' FROM links WHERE content = ?",
            [now, before],
        )
    db.execute(
        """
        UPDATE documents SET relinked = ? WHERE page IN (
            SELECT coalesce(a.document, l.target) FROM links l
            LEFT JOIN aliases a ON a.page = l.target
            WHERE l.content IN (?, ?) AND l.texts != '' AND l.follow
            GROUP BY l.target, l.texts HAVING count(*) = 1
        )
        """,
        [time.time(), before, now],
    )
    db.execute(
        "DELETE FROM aliases WHERE page = ?1 OR document = ?1 AND ?2 IS NULL", [page.id, now]
    )
    db.execute("DELETE FROM documents WHERE page = ?", [page.id])
    if now:
        _add_document(db, page.id, now, docsets)
    db.note_changes()


def _add_document(db: CrawlDb, page: int, content: int, docsets: str) -> None:
    db.execute(
        "INSERT INTO documents SELECT ?1, ?2, ?3, 0, coalesce(max(alternates), '') FROM claims "
        "WHERE page = ?1",
        [page, content, docsets],
    )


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
        _add_document(db, copy["id"], copy["content"], docsets)


def outcome_of_file(db: CrawlDb, url: str, source: int) -> tuple[str, str]:
    """Return the reason and its detail for a file that this source has just brought."""
    row = db.execute(
        "SELECT k.reason, k.detail, c.unfit, p.detail FROM pages p JOIN claims k ON k.page = p.id "
        "LEFT JOIN contents c ON c.id = p.content WHERE p.url = ? AND k.source = ?",
        [url, source],
    ).fetchone()
    return (row[0], row[1]) if row[0] else (row[2] or "indexed", row[3])
