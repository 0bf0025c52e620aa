"""The tables of each database, as migrations.

A released migration never changes: add another, and raise the number in `versions.py`.
"""

import sqlite3

from sqlite_utils import Database, Migrations

from searchkit.store import versions

crawl = Migrations("crawl")
search = Migrations("search")
overlay = Migrations("overlay")
reports = Migrations("reports")
visitors = Migrations("visitors")
ledger = Migrations("ledger")


def migrate(connection: sqlite3.Connection, path: str, schema: Migrations, newest: int) -> Database:
    """Each migration commits together with its record and its format version."""
    database = Database(connection, execute_plugins=False)
    if versions.check_version(connection, path, newest) < newest:
        connection.execute("BEGIN IMMEDIATE")  # two first runs must not both create the tables
        with connection:
            schema.apply(database)
            connection.execute(f"PRAGMA user_version = {len(schema.applied(database))}")
    return database


def _run(database: Database, script: str) -> None:
    for statement in script.split(";"):
        database.execute(statement)


@crawl()
def crawl_1(database: Database) -> None:
    database.table("meta").create({"key": str, "value": str}, pk="key")
    _run(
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
        -- One version of a page. Never changed, so that a bad night can be refused whole.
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
        -- A source's hold on a page. The queued claims are the frontier.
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
        -- The operator's word, which overlay.db carries to searches.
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


@crawl()
def crawl_2(database: Database) -> None:
    database.execute("ALTER TABLE removals ADD COLUMN serial INTEGER NOT NULL DEFAULT 0")


@search()
def search_1(database: Database) -> None:
    _run(
        database,
        """
        CREATE TABLE meta (key TEXT PRIMARY KEY, value);
        CREATE TABLE documents (
            id INTEGER PRIMARY KEY,
            url TEXT NOT NULL UNIQUE,
            version TEXT NOT NULL,
            host TEXT NOT NULL,
            title TEXT NOT NULL,
            type TEXT NOT NULL,
            language TEXT NOT NULL,
            size INTEGER NOT NULL,
            modified INTEGER,
            fetched REAL NOT NULL
        );
        -- Compressed: see records.py.
        CREATE TABLE texts (
            id INTEGER PRIMARY KEY, terms BLOB, layout BLOB, text BLOB, labels BLOB
        );
        CREATE TABLE aliases (url TEXT PRIMARY KEY, document TEXT NOT NULL) WITHOUT ROWID;
        CREATE INDEX aliases_by_document ON aliases (document);
        -- Answers phrases, fields and filters. It is fed our own terms, and splits them at spaces.
        CREATE VIRTUAL TABLE matches USING fts5(
            title, text, heading, keywords, description, path, host, url, facets,
            content = '', columnsize = 0, tokenize = "ascii tokenchars '+#._-|,='"
        );
        -- Says how strongly each document holds a term: see postings.py.
        CREATE TABLE postings (key INTEGER PRIMARY KEY, documents BLOB, strengths BLOB);
        CREATE TABLE words (word TEXT PRIMARY KEY, documents INTEGER NOT NULL) WITHOUT ROWID
        """,
    )


@overlay()
def overlay_1(database: Database) -> None:
    database.table("removals").create({"url": str, "prefix": int, "time": float, "blocked": int})
    database.table("bonuses").create({"url": str, "bonus": int})
    database.table("pins").create({"key": str, "request": str, "url": str}).create_index(["key"])
    columns = {"key": str, "word": str, "html": str, "price": float, "owner": str}
    database.table("commercials").create(columns).create_index(["key"])


@overlay()
def overlay_2(database: Database) -> None:
    database.table("removals").add_column("serial", int)
    database.table("verdicts").create({"url": str, "verdict": str, "time": float})


@reports()
def reports_1(database: Database) -> None:
    columns = {"page": str, "link": str, "problem": str, "status": int, "detail": str}
    database.table("links").create(columns)
    database.table("sites").create(
        {"site": str, "outcome": str, "status": int, "pages": int, "indexed": int}
    )


@visitors()
def visitors_1(database: Database) -> None:
    _run(
        database,
        """
        CREATE TABLE proposals (url TEXT PRIMARY KEY, time REAL NOT NULL);
        -- For the hourly limit. A visitor is a keyed hash, kept for that hour only.
        CREATE TABLE proposers (visitor TEXT NOT NULL, time REAL NOT NULL);
        CREATE TABLE secret (value BLOB NOT NULL);
        INSERT INTO secret VALUES (randomblob(32))
        """,
    )


@ledger()
def ledger_1(database: Database) -> None:
    _run(
        database,
        """
        CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
        CREATE TABLE documents (
            id INTEGER PRIMARY KEY,
            url TEXT NOT NULL UNIQUE,
            version TEXT NOT NULL,  -- empty while it is in doubt what the cluster holds
            host TEXT NOT NULL,
            language TEXT NOT NULL,
            type TEXT NOT NULL,
            popularity INTEGER NOT NULL
        );
        CREATE INDEX doubted ON documents (id) WHERE version = '';
        CREATE TABLE vocabularies (id INTEGER PRIMARY KEY, words BLOB NOT NULL);
        CREATE TABLE words (
            word TEXT PRIMARY KEY, documents INTEGER NOT NULL, unsent INTEGER NOT NULL
        ) WITHOUT ROWID;
        CREATE INDEX unsent ON words (word) WHERE unsent
        """,
    )
