"""What is done before and after settling: releasing pages, and discarding what is unused."""

import time

from searchkit.store.crawl_db import CrawlDb
from searchkit.store.settling import VALID_CLAIM

# For so many seconds `why` still knows a page that nothing links to any more.
REMEMBERED = 30 * 86_400


def give_up_on_failing(db: CrawlDb, host: str) -> None:
    db.execute(
        "UPDATE pages SET content = NULL, etag = NULL, last_modified = NULL "
        "WHERE host = ? AND failing_since IS NOT NULL",
        [host],
    )


def unclaimed_documents(db: CrawlDb) -> list[str]:
    rows = db.execute(
        f"""
        SELECT url FROM documents d JOIN pages p ON p.id = d.page WHERE NOT EXISTS (
            SELECT 1 FROM claims k JOIN sources s ON s.id = k.source
            WHERE k.page = d.page AND k.indexable AND {VALID_CLAIM}
        ) ORDER BY url
        """
    )
    return [row[0] for row in rows]


def release(db: CrawlDb, addresses: list[str]) -> None:
    """These documents may leave without counting as lost."""
    statement = "UPDATE claims SET released = 1 WHERE page = (SELECT id FROM pages WHERE url = ?)"
    db.connection.executemany(statement, zip(addresses))


def hosts_of(db: CrawlDb, source_ids: list[int]) -> set[str]:
    """The hosts of the documents that these sources claim."""
    rows = db.execute(
        "SELECT DISTINCT host FROM claims k JOIN documents USING (page) "
        f"JOIN pages p ON p.id = k.page WHERE source IN ({', '.join(map(str, source_ids))})"
    )
    return {row[0] for row in rows}


def discard_unused(db: CrawlDb) -> None:
    for statement in (
        "DELETE FROM claims WHERE source NOT IN (SELECT id FROM sources)",
        """DELETE FROM claims WHERE page NOT IN (SELECT page FROM documents)
           AND round < (SELECT round FROM sources WHERE id = source AND NOT unfinished)""",
        """UPDATE claims SET released = 0 WHERE released
           AND round = (SELECT round FROM sources WHERE id = source AND NOT unfinished)""",
        """UPDATE pages SET content = NULL, etag = NULL, last_modified = NULL
           WHERE content IS NOT NULL AND NOT EXISTS (
               SELECT 1 FROM claims WHERE page = pages.id AND state != 'refused')""",
        "DROP TABLE IF EXISTS temp.unused",
        """CREATE TEMP TABLE unused AS SELECT c.id FROM contents c JOIN pages p ON p.id = c.page
           WHERE p.content IS NOT c.id AND c.id NOT IN (SELECT content FROM documents)""",
        "DELETE FROM links WHERE content IN unused",
        "DELETE FROM bodies WHERE content IN unused",
        "DELETE FROM contents WHERE id IN unused",
        "DELETE FROM anchors_checked WHERE content IN unused",
        f"""DELETE FROM pages WHERE coalesce(checked, 0) < {time.time() - REMEMBERED}
           AND NOT EXISTS (SELECT 1 FROM claims WHERE page = pages.id)
           AND NOT EXISTS (SELECT 1 FROM links WHERE target = pages.id)
           AND id NOT IN (SELECT page FROM contents UNION SELECT page FROM aliases)
           AND id NOT IN (SELECT target FROM pages WHERE target IS NOT NULL)
           AND id NOT IN (SELECT canonical FROM contents WHERE canonical IS NOT NULL)""",
    ):
        db.execute(statement)
