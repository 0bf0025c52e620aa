"""Converts the tables of every earlier format, one format at a time. Only an upgrade loads this.

A released step never changes: add another, and raise the number in `formats.py`. A step that
needs stored pages read again leaves a mark in `meta`, for store/upgrading.py.
"""

import sqlite3
from array import array
from itertools import groupby
from operator import itemgetter
from typing import Any

from sqlite_utils import Database

from searchkit.core.links import Link, pack_links
from searchkit.storage import curation

_ROW_TYPE = "application/vnd.searchkit.record+json"


def migrate(connection: sqlite3.Connection, name: str, version: int) -> None:
    """Bring a database from this format to the newest, within the open transaction."""
    steps = {
        "crawl": (_crawl_2, _crawl_3, _crawl_4, _crawl_5),
        "overlay": (_overlay_2, _overlay_3, _join_tables),
    }
    database = Database(connection, execute_plugins=False)
    for step in steps.get(name, ())[version - 1 :]:
        step(database)


def _crawl_2(database: Database) -> None:
    _run(
        database,
        """
        ALTER TABLE removals ADD COLUMN serial INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE bodies ADD COLUMN headers TEXT;
        CREATE INDEX contents_by_reader ON contents (reader, type) WHERE unfit != 'sitemap';
        ALTER TABLE contents ADD COLUMN gist BLOB;
        ALTER TABLE contents ADD COLUMN headline TEXT NOT NULL DEFAULT '';
        ALTER TABLE contents ADD COLUMN textless TEXT NOT NULL DEFAULT '';
        ALTER TABLE contents ADD COLUMN is_shell INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE contents ADD COLUMN is_rendered INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE contents ADD COLUMN ignores_robots INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE contents ADD COLUMN readers TEXT NOT NULL DEFAULT '';
        ALTER TABLE links ADD COLUMN entry TEXT NOT NULL DEFAULT '';
        ALTER TABLE links ADD COLUMN has_teaser INTEGER NOT NULL DEFAULT 0;
        CREATE INDEX idle ON claims (queue) WHERE reason = 'parameter';
        CREATE TABLE vectors (digest BLOB NOT NULL UNIQUE, vector BLOB NOT NULL);
        CREATE TABLE passage_lists (
            page INTEGER PRIMARY KEY, stamp INTEGER NOT NULL, digests BLOB NOT NULL
        );
        -- The limit that cut or refused a page, which format 1 named only in words.
        ALTER TABLE pages ADD COLUMN exceeded TEXT NOT NULL DEFAULT '';
        UPDATE pages SET exceeded = 'MaxSitemapUrls' WHERE detail LIKE '%MaxSitemapUrls%';
        UPDATE pages SET exceeded = 'MaxSitemapSize' WHERE detail LIKE '%MaxSitemapSize%'
        """,
    )
    # Format 1 stored each hold with its cure.
    cure = "; if the change is meant, run again with --force"
    database.execute("UPDATE meta SET value = replace(value, ?, '') WHERE key = 'holds'", [cure])
    # The journal: the addresses whose document has changed, so that a publish need not compare all.
    database.execute(
        "CREATE TABLE changes (serial INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT NOT NULL UNIQUE)"
    )
    database.execute("INSERT INTO meta VALUES ('journal', hex(randomblob(8)))")
    for event, row in (("INSERT", "new"), ("UPDATE", "new"), ("DELETE", "old")):
        url = f"(SELECT url FROM pages WHERE id = {row}.page)"
        database.execute(
            f"""
            CREATE TRIGGER journal_{event.lower()} AFTER {event} ON documents BEGIN
                DELETE FROM changes WHERE url = {url};
                INSERT INTO changes (url) SELECT url FROM pages WHERE id = {row}.page;
            END
            """
        )


def _crawl_3(database: Database) -> None:
    _run(
        database,
        """
        ALTER TABLE pages ADD COLUMN protection TEXT NOT NULL DEFAULT '';
        ALTER TABLE contents ADD COLUMN protection TEXT NOT NULL DEFAULT '';
        CREATE INDEX redirecting ON pages (target) WHERE target IS NOT NULL;
        CREATE TABLE protections (
            url TEXT PRIMARY KEY, protection TEXT NOT NULL, serial INTEGER NOT NULL
        );
        CREATE INDEX protections_by_serial ON protections (serial);
        INSERT INTO meta SELECT 'published_pages', coalesce(max(id), 0) FROM pages;
        -- Earlier formats did not record how a page was fetched, so that has to be worked out.
        INSERT INTO meta SELECT 'unprotected', 1 WHERE EXISTS (SELECT 1 FROM contents);
        -- Nor can what they published be read.
        INSERT INTO meta SELECT 'outdated', 1 WHERE EXISTS (SELECT 1 FROM sources);
        ALTER TABLE pins ADD COLUMN contains INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE pins ADD COLUMN title TEXT NOT NULL DEFAULT '';
        ALTER TABLE pins ADD COLUMN text TEXT NOT NULL DEFAULT '';
        CREATE TABLE synonyms (key TEXT PRIMARY KEY, words TEXT NOT NULL);
        CREATE TABLE dismissals (key TEXT PRIMARY KEY, query TEXT NOT NULL);
        CREATE TABLE edits (
            id INTEGER PRIMARY KEY, time REAL NOT NULL, author TEXT NOT NULL, kind TEXT NOT NULL,
            subject TEXT NOT NULL, before TEXT NOT NULL, after TEXT NOT NULL
        );
        CREATE TABLE sketches (content INTEGER PRIMARY KEY, sketch BLOB)
        """,
    )


def _crawl_4(database: Database) -> None:
    _pack_links(database)
    _start_log(database)
    _run(
        database,
        f"""
        CREATE TABLE fingerprints (
            records TEXT PRIMARY KEY, keys TEXT NOT NULL, packed BLOB NOT NULL,
            reading TEXT NOT NULL  -- how the rows were read, if all of them are stored so
        );
        -- A version that was handed over is not to be fetched. Its page had a mark as its ETag.
        ALTER TABLE contents ADD COLUMN is_given INTEGER NOT NULL DEFAULT 0;
        UPDATE contents SET is_given = 1
        WHERE id IN (SELECT content FROM pages WHERE etag = char(9) || 'given');
        UPDATE pages SET etag = NULL WHERE etag = char(9) || 'given';
        CREATE INDEX guarded ON pages (id)
        WHERE instr(protection, ':true') + instr(protection, '"readers":') > 0;
        -- A row has no shape.
        DROP INDEX contents_by_shape;
        CREATE INDEX contents_by_shape ON contents (shape, page) WHERE shape != '';
        CREATE TABLE sentences (
            hash INTEGER NOT NULL, page INTEGER NOT NULL, PRIMARY KEY (hash, page)
        ) WITHOUT ROWID;
        CREATE TABLE hashed (page INTEGER PRIMARY KEY, state TEXT NOT NULL, hashes BLOB NOT NULL);
        ALTER TABLE claims ADD COLUMN alternates TEXT NOT NULL DEFAULT '';
        ALTER TABLE documents ADD COLUMN alternates TEXT NOT NULL DEFAULT '';
        -- A row's readers were those of a meta tag.
        UPDATE contents SET readers = replace(readers, '"meta":', '"row":')
        WHERE type = '{_ROW_TYPE}' AND readers != '';
        UPDATE pages SET protection = replace(protection, '"meta":', '"row":')
        WHERE instr(protection, '"meta":') AND (
            id IN (SELECT page FROM contents WHERE type = '{_ROW_TYPE}')
            OR outcome = 'row_gone' OR content IS NULL AND id IN (
                SELECT page FROM claims JOIN sources s ON s.id = source
                WHERE address GLOB 'records:*'
            )
        );
        INSERT INTO meta SELECT 'headerless', 1 WHERE EXISTS (
            SELECT 1 FROM bodies WHERE headers IS NULL AND original IS NOT NULL
        );
        INSERT INTO meta SELECT 'old_rows', 1 WHERE EXISTS (
            SELECT 1 FROM contents WHERE type = '{_ROW_TYPE}'
        ) OR EXISTS (SELECT 1 FROM sources WHERE address GLOB 'records:*')
        """,
    )


def _start_log(database: Database) -> None:
    """Earlier formats had a journal that triggers wrote, and marks in `meta` of what was done."""

    def mark(key: str, default: int) -> str:
        return f"coalesce((SELECT CAST(value AS INTEGER) FROM meta WHERE key = '{key}'), {default})"

    for event in ("insert", "update", "delete"):
        database.execute(f"DROP TRIGGER journal_{event}")
    database.execute("DROP TABLE changes")
    _join_tables(database)
    _run(
        database,
        f"""
        ALTER TABLE documents DROP COLUMN relinked;
        ALTER TABLE changes ADD COLUMN todo TEXT;
        CREATE INDEX changes_by_todo ON changes (todo) WHERE todo IS NOT NULL;
        UPDATE changes SET todo = CASE
            WHEN kind = 'protected' THEN iif(serial > {mark("protected", 0)}, 'reindex', NULL)
            WHEN serial > {mark("erased", -1)} THEN 'erase'
            WHEN serial > {mark("purged", -1)} THEN 'purge' END;
        INSERT INTO changes (kind, url, serial, detail) VALUES (
            'start', '', max({mark("last_removal", 0)}, {mark("protected", 0)}), hex(randomblob(8))
        );
        INSERT INTO changes (kind, url, serial, detail) SELECT 'published', '', 0, value FROM meta
        WHERE key = 'published_pages' AND value != '0';
        INSERT INTO changes (kind, url, serial, todo) SELECT 'fetched', '', 0, 'reconcile' FROM meta
        WHERE key = 'unsettled' AND value != '';
        DELETE FROM meta WHERE key IN (
            'erased', 'purged', 'last_removal', 'protected', 'published_pages', 'unsettled',
            'journal', 'journal_start'
        )
        """,
    )


def _pack_links(database: Database) -> None:
    """Earlier formats had a row for each link."""
    _run(
        database,
        """
        ALTER TABLE links RENAME TO single_links;
        CREATE TABLE links (
            content INTEGER PRIMARY KEY, targets BLOB NOT NULL, packed BLOB NOT NULL
        );
        CREATE VIRTUAL TABLE backlinks USING fts5(
            targets, content = '', detail = none, columnsize = 0, tokenize = ascii
        )
        """,
    )
    rows = database.execute(
        "SELECT content, target, follow, texts, menu_text, fragments, listed_date, entry, "
        "has_teaser FROM single_links ORDER BY content, target"
    )
    for content, of_version in groupby(rows, itemgetter(0)):
        links = {}
        for _, target, follow, texts, menu_text, fragments, date, entry, has_teaser in of_version:
            link = links[target] = Link(follow)
            link.texts, link.fragments = [texts], [fragments]
            link.menu_text, link.listed_date = menu_text, date
            link.entry, link.has_teaser = entry, has_teaser
        packed = array("I", links).tobytes(), pack_links(links.values())
        database.execute("INSERT INTO links VALUES (?, ?, ?)", [content, *packed])
        statement = "INSERT INTO backlinks (rowid, targets) VALUES (?, ?)"
        database.execute(statement, [content, str(list(links))])
    database.execute("DROP TABLE single_links")


def _crawl_5(database: Database) -> None:
    _run(database, "CREATE TABLE labels (page INTEGER PRIMARY KEY, label TEXT NOT NULL)")


def _overlay_2(database: Database) -> None:
    database.table("removals").add_column("serial", int)
    database.table("verdicts").create({"url": str, "verdict": str, "time": float})


def _overlay_3(database: Database) -> None:
    columns = {"url": str, "protection": str, "serial": int}
    database.table("protections").create(columns).create_index(["serial"])
    database.execute("ALTER TABLE pins ADD COLUMN contains INTEGER NOT NULL DEFAULT 0")
    for name in ("title", "text"):
        database.execute(f"ALTER TABLE pins ADD COLUMN {name} TEXT NOT NULL DEFAULT ''")
    database.table("synonyms").create({"key": str, "words": str})
    database.table("dismissals").create({"key": str, "query": str})


def _join_tables(database: Database) -> None:
    """Up to format 3, each kind of change and of curation had a table, in crawl.db as here."""
    _run(
        database,
        """
        CREATE TABLE changes (
            kind TEXT NOT NULL,
            url TEXT NOT NULL,
            serial INTEGER NOT NULL,
            detail TEXT NOT NULL DEFAULT '',
            time REAL NOT NULL DEFAULT 0,
            PRIMARY KEY (kind, url)
        ) WITHOUT ROWID;
        CREATE INDEX changes_by_serial ON changes (kind, serial);
        INSERT INTO changes SELECT iif(prefix, 'removed_under', 'removed'), url,
            coalesce(serial, 0), iif(blocked, 'blocked', ''), time FROM removals;
        INSERT INTO changes SELECT 'protected', url, serial, protection, 0 FROM protections;
        CREATE TABLE curation (
            kind TEXT NOT NULL, key TEXT NOT NULL, item TEXT NOT NULL, value TEXT NOT NULL,
            UNIQUE (kind, key, item)
        )
        """,
    )
    connection = database.conn

    def rows_of(table: str) -> list[tuple[Any, ...]]:
        rows = connection.execute(f"SELECT * FROM {table} ORDER BY rowid").fetchall()
        connection.execute(f"DROP TABLE {table}")
        return rows

    for url, bonus in rows_of("bonuses"):
        curation.put(connection, curation.BONUS, url, bonus)
    for key, query, url, contains, title, text in rows_of("pins"):
        curation.put(connection, curation.PIN, key, [query, bool(contains), title, text], url)
    for key, word, html, price, owner in rows_of("commercials"):
        item = curation.commercial_item(html, owner)
        curation.put(connection, curation.COMMERCIAL, key, [word, html, price, owner], item)
    for key, words in rows_of("synonyms"):
        curation.put(connection, curation.SYNONYMS, key, words.split("\n"))
    for key, query in rows_of("dismissals"):
        curation.put(connection, curation.DISMISSAL, key, query)
    for url, *verdict in rows_of("verdicts"):
        curation.put(connection, curation.VERDICT, url, verdict)
    _run(database, "DROP TABLE removals; DROP TABLE protections")


def _run(database: Database, script: str) -> None:
    for statement in script.split(";"):  # `executescript` would commit
        database.execute(statement)
