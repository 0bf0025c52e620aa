"""Creates and migrates the tables of crawl.db.

Two stored names differ from the code's: `claims` holds the frontier entries, and `contents` the
versions.
"""

from array import array
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING

from searchkit.core.links import Link, pack_links
from searchkit.extract.document import Document
from searchkit.extract.sketches import packed_sketch
from searchkit.storage.migrations import Schema, run_script
from searchkit.storage.overlays import join_tables
from searchkit.text.file_types import RECORD_TYPE

if TYPE_CHECKING:
    from sqlite_utils import Database

crawl = Schema("crawl")
# Whether a page has credentials, a private file or readers. Queries spell it as its index does.
GUARDED = """instr(protection, ':true') + instr(protection, '"readers":') > 0"""


@crawl.migration
def crawl_1(database: "Database") -> None:
    database.table("meta").create({"key": str, "value": str}, pk="key")
    run_script(
        database,
        """
        -- A reason to hold pages: a start point, a folder, sets.cnf, a robot run, a proposal.
        CREATE TABLE sources (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            kind TEXT NOT NULL,
            address TEXT NOT NULL,
            options TEXT NOT NULL,
            moves TEXT NOT NULL DEFAULT '{}',  -- where start URLs redirected in this round
            round INTEGER NOT NULL DEFAULT 0,
            unfinished INTEGER NOT NULL DEFAULT 0,
            crawled REAL,
            UNIQUE (kind, address)
        );
        -- Every address ever met, and what its last fetch gave.
        CREATE TABLE pages (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            url TEXT NOT NULL UNIQUE,
            host TEXT NOT NULL,
            outcome TEXT,
            detail TEXT NOT NULL DEFAULT '',
            status INTEGER,
            etag TEXT,
            last_modified TEXT,
            listed_date INTEGER,  -- the sitemap's lastmod when it was last fetched
            content INTEGER,
            target INTEGER,  -- the page that it redirects to
            round INTEGER NOT NULL DEFAULT 0,
            checked REAL,
            failing_since REAL
        );
        -- One version of a page. Never changed, so that a bad crawl can be refused whole.
        CREATE TABLE contents (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            page INTEGER NOT NULL,
            reader INTEGER NOT NULL,
            digest TEXT NOT NULL,  -- of the bytes
            fingerprint TEXT NOT NULL,  -- of the title and main text
            shape TEXT NOT NULL,  -- of the set of words, without numbers
            type TEXT NOT NULL,
            size INTEGER NOT NULL,
            length INTEGER NOT NULL,
            title TEXT NOT NULL,
            language TEXT NOT NULL,
            modified INTEGER,
            unfit TEXT NOT NULL,  -- why it cannot be indexed, if so
            canonical INTEGER,
            fetched REAL NOT NULL
        );
        CREATE INDEX contents_by_shape ON contents (shape, page);
        CREATE INDEX contents_by_page ON contents (page);
        CREATE TABLE bodies (content INTEGER PRIMARY KEY, ids TEXT, document BLOB, original BLOB);
        CREATE TABLE links (
            content INTEGER NOT NULL,
            target INTEGER NOT NULL,
            follow INTEGER NOT NULL,
            texts TEXT NOT NULL,  -- a line each
            menu_text TEXT NOT NULL,
            fragments TEXT NOT NULL,
            listed_date INTEGER,
            PRIMARY KEY (content, target)
        ) WITHOUT ROWID;
        CREATE INDEX links_by_target ON links (target);
        -- The frontier entries, one for each page that a source reaches. They outlast the fetch.
        CREATE TABLE claims (
            page INTEGER NOT NULL,
            source INTEGER NOT NULL,
            round INTEGER NOT NULL,
            state TEXT NOT NULL,  -- queued, taken, done or refused
            queue TEXT NOT NULL,  -- an origin, or a folder's address
            role TEXT NOT NULL,  -- start, page or sitemap
            depth INTEGER NOT NULL,
            parent INTEGER,
            hops INTEGER NOT NULL,
            barren INTEGER NOT NULL,  -- its parent said nothing new
            listed_date INTEGER,
            indexable INTEGER NOT NULL,
            follow INTEGER NOT NULL,
            docsets TEXT NOT NULL,
            reason TEXT NOT NULL,
            detail TEXT NOT NULL,
            released INTEGER NOT NULL DEFAULT 0,  -- a changed rule no longer reaches its page
            PRIMARY KEY (page, source)
        ) WITHOUT ROWID;
        CREATE INDEX frontier ON claims (queue, depth, page) WHERE state = 'queued';
        CREATE INDEX trapped ON claims (queue) WHERE reason = 'barren';
        -- What the search index is to hold.
        CREATE TABLE documents (
            page INTEGER PRIMARY KEY,
            content INTEGER NOT NULL UNIQUE,
            docsets TEXT NOT NULL,
            relinked REAL NOT NULL DEFAULT 0  -- when the text of links to it last changed
        );
        -- Addresses that stand for a document: redirects, copies, pages with a canonical link.
        CREATE TABLE aliases (
            page INTEGER PRIMARY KEY,
            document INTEGER NOT NULL,
            reason TEXT NOT NULL
        );
        CREATE INDEX aliases_by_document ON aliases (document);
        CREATE TABLE losses (
            url TEXT PRIMARY KEY,
            host TEXT NOT NULL,
            length INTEGER NOT NULL,
            time REAL NOT NULL
        );
        -- Links to a #fragment that the target lacks, and the versions whose links were checked.
        CREATE TABLE dead_anchors (
            target INTEGER NOT NULL,
            content INTEGER NOT NULL,
            fragment TEXT NOT NULL,
            PRIMARY KEY (target, content, fragment)
        ) WITHOUT ROWID;
        CREATE TABLE anchors_checked (content INTEGER PRIMARY KEY);
        -- What the operator said of visitors' proposals: confirmed or rejected.
        CREATE TABLE verdicts (url TEXT PRIMARY KEY, verdict TEXT NOT NULL, time REAL NOT NULL);
        -- The operator's curation, which overlay.db carries to searches.
        CREATE TABLE bonuses (url TEXT PRIMARY KEY, bonus INTEGER NOT NULL);
        CREATE TABLE pins (
            key TEXT NOT NULL,
            request TEXT NOT NULL,
            url TEXT NOT NULL,
            UNIQUE (key, url)
        );
        CREATE TABLE commercials (
            key TEXT NOT NULL,
            word TEXT NOT NULL,
            html TEXT NOT NULL,
            price REAL NOT NULL,
            owner TEXT NOT NULL,
            UNIQUE (key, html, owner)
        );
        CREATE TABLE removals (
            url TEXT NOT NULL,
            prefix INTEGER NOT NULL,
            time REAL NOT NULL,
            blocked INTEGER NOT NULL,
            PRIMARY KEY (url, prefix)
        )
        """,
    )


@crawl.migration
def crawl_2(database: "Database") -> None:
    run_script(
        database,
        """
        -- Orders removals against publications. Those of format 1 have 0.
        ALTER TABLE removals ADD COLUMN serial INTEGER NOT NULL DEFAULT 0;
        -- What it takes to read the original again. Versions of format 1 have none.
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
        -- The vectors of passages, by a hash of their text, and each page's hashes, in order.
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


@crawl.migration
def crawl_3(database: "Database") -> None:
    @database.register_function
    def sketch_of(packed: bytes) -> bytes:
        return packed_sketch(Document.unpack(packed))

    run_script(
        database,
        """
        -- A `Protection`: that of an address as last seen, and that under which a version was read.
        ALTER TABLE pages ADD COLUMN protection TEXT NOT NULL DEFAULT '';
        ALTER TABLE contents ADD COLUMN protection TEXT NOT NULL DEFAULT '';
        CREATE INDEX redirecting ON pages (target) WHERE target IS NOT NULL;
        -- The protections that have changed, numbered as removals are. overlay.db repeats them.
        CREATE TABLE protections (
            url TEXT PRIMARY KEY, protection TEXT NOT NULL, serial INTEGER NOT NULL
        );
        CREATE INDEX protections_by_serial ON protections (serial);
        INSERT INTO meta SELECT 'published_pages', coalesce(max(id), 0) FROM pages;
        -- Earlier formats did not record how a page was fetched, so that has to be worked out.
        INSERT INTO meta SELECT 'unprotected', 1 WHERE EXISTS (SELECT 1 FROM contents);
        -- Nor can what they published be read.
        INSERT INTO meta SELECT 'outdated', 1 WHERE EXISTS (SELECT 1 FROM sources);
        -- A pin may act on every query that holds its words, and may have its own title and text.
        ALTER TABLE pins ADD COLUMN contains INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE pins ADD COLUMN title TEXT NOT NULL DEFAULT '';
        ALTER TABLE pins ADD COLUMN text TEXT NOT NULL DEFAULT '';
        -- Groups of synonyms, a line each, and the failing queries that are not to be listed.
        CREATE TABLE synonyms (key TEXT PRIMARY KEY, words TEXT NOT NULL);
        CREATE TABLE dismissals (key TEXT PRIMARY KEY, query TEXT NOT NULL);
        -- What was changed in the console. The last three are JSON.
        CREATE TABLE edits (
            id INTEGER PRIMARY KEY, time REAL NOT NULL, author TEXT NOT NULL, kind TEXT NOT NULL,
            subject TEXT NOT NULL, before TEXT NOT NULL, after TEXT NOT NULL
        );
        CREATE TABLE sketches (content INTEGER PRIMARY KEY, sketch BLOB);
        INSERT INTO sketches SELECT content, sketch_of(document) FROM bodies WHERE document NOTNULL
        """,
    )


@crawl.migration
def crawl_4(database: "Database") -> None:
    _pack_links(database)
    _start_log(database)
    run_script(
        database,
        f"""
        -- A hash of each row of a table's last file, of the columns with these keys.
        CREATE TABLE fingerprints (
            records TEXT PRIMARY KEY, keys TEXT NOT NULL, packed BLOB NOT NULL,
            reading TEXT NOT NULL  -- how the rows were read, if all of them are stored so
        );
        -- A version that was handed over is not to be fetched. Its page had a mark as its ETag.
        ALTER TABLE contents ADD COLUMN is_given INTEGER NOT NULL DEFAULT 0;
        UPDATE contents SET is_given = 1
        WHERE id IN (SELECT content FROM pages WHERE etag = char(9) || 'given');
        UPDATE pages SET etag = NULL WHERE etag = char(9) || 'given';
        CREATE INDEX guarded ON pages (id) WHERE {GUARDED};
        -- A row has no shape.
        DROP INDEX contents_by_shape;
        CREATE INDEX contents_by_shape ON contents (shape, page) WHERE shape != '';
        -- Which documents have each sentence, and the state in which each one was hashed.
        CREATE TABLE sentences (
            hash INTEGER NOT NULL, page INTEGER NOT NULL, PRIMARY KEY (hash, page)
        ) WITHOUT ROWID;
        CREATE TABLE hashed (page INTEGER PRIMARY KEY, state TEXT NOT NULL, hashes BLOB NOT NULL);
        -- The translations that a sitemap gives a page, as JSON. Its links have them as `entry`.
        ALTER TABLE claims ADD COLUMN alternates TEXT NOT NULL DEFAULT '';
        ALTER TABLE documents ADD COLUMN alternates TEXT NOT NULL DEFAULT '';
        -- A row's readers were those of a meta tag.
        UPDATE contents SET readers = replace(readers, '"meta":', '"row":')
        WHERE type = '{RECORD_TYPE}' AND readers != '';
        UPDATE pages SET protection = replace(protection, '"meta":', '"row":')
        WHERE instr(protection, '"meta":') AND (
            id IN (SELECT page FROM contents WHERE type = '{RECORD_TYPE}')
            OR outcome = 'row_gone' OR content IS NULL AND id IN (
                SELECT page FROM claims JOIN sources s ON s.id = source
                WHERE address GLOB 'records:*'
            )
        );
        INSERT INTO meta SELECT 'old_rows', 1 WHERE EXISTS (
            SELECT 1 FROM contents WHERE type = '{RECORD_TYPE}'
        ) OR EXISTS (SELECT 1 FROM sources WHERE address GLOB 'records:*')
        """,
    )


def _start_log(database: "Database") -> None:
    """Earlier formats had a journal that triggers wrote, and marks in `meta` of what was done."""

    def mark(key: str, default: int) -> str:
        return f"coalesce((SELECT CAST(value AS INTEGER) FROM meta WHERE key = '{key}'), {default})"

    for event in ("insert", "update", "delete"):
        database.execute(f"DROP TRIGGER journal_{event}")
    database.execute("DROP TABLE changes")
    join_tables(database)
    run_script(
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


def _pack_links(database: "Database") -> None:
    """Earlier formats had a row for each link."""
    run_script(
        database,
        """
        ALTER TABLE links RENAME TO single_links;
        -- All the links of a version: see core/links.pyx.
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
