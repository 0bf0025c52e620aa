"""Defines the tables of crawl.db.

Two stored names differ from the code's: `claims` holds the frontier entries, and `contents` the
versions.
"""

from searchkit.storage import formats
from searchkit.storage.overlays import OVERLAY

# Whether a page has credentials, a private file or readers. Queries spell it as its index does.
GUARDED = """instr(protection, ':true') + instr(protection, '"readers":') > 0"""

_TABLES = f"""
    CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT);
    -- A reason to hold pages: a start point, a folder, sets.cnf, a robot run, a proposal.
    CREATE TABLE sources (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        kind TEXT NOT NULL,
        address TEXT NOT NULL,
        options TEXT NOT NULL,
        moves TEXT NOT NULL DEFAULT '{{}}',  -- where start URLs redirected in this round
        round INTEGER NOT NULL DEFAULT 0,
        unfinished INTEGER NOT NULL DEFAULT 0,
        crawled REAL,
        UNIQUE (kind, address)
    );
    -- Every address ever met, and what its last fetch gave: see `Page`.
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
        failing_since REAL,
        exceeded TEXT NOT NULL DEFAULT '',
        protection TEXT NOT NULL DEFAULT ''  -- as last seen
    );
    CREATE INDEX redirecting ON pages (target) WHERE target IS NOT NULL;
    CREATE INDEX guarded ON pages (id) WHERE {GUARDED};
    -- One `Version` of a page. A new fetch makes another, so that a bad crawl can be refused whole.
    CREATE TABLE contents (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        page INTEGER NOT NULL,
        reader INTEGER NOT NULL,
        digest TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        shape TEXT NOT NULL,
        type TEXT NOT NULL,
        size INTEGER NOT NULL,
        length INTEGER NOT NULL,
        title TEXT NOT NULL,
        language TEXT NOT NULL,
        modified INTEGER,
        unfit TEXT NOT NULL,
        canonical INTEGER,
        fetched REAL NOT NULL,
        gist BLOB,
        headline TEXT NOT NULL DEFAULT '',
        textless TEXT NOT NULL DEFAULT '',
        is_shell INTEGER NOT NULL DEFAULT 0,
        is_rendered INTEGER NOT NULL DEFAULT 0,
        ignores_robots INTEGER NOT NULL DEFAULT 0,
        readers TEXT NOT NULL DEFAULT '',
        protection TEXT NOT NULL DEFAULT '',  -- under which it was read
        is_given INTEGER NOT NULL DEFAULT 0  -- it was handed over, and is not to be fetched
    );
    CREATE INDEX contents_by_page ON contents (page);
    CREATE INDEX contents_by_shape ON contents (shape, page) WHERE shape != '';
    CREATE INDEX contents_by_reader ON contents (reader, type) WHERE unfit != 'sitemap';
    CREATE TABLE bodies (
        content INTEGER PRIMARY KEY, ids TEXT, document BLOB, original BLOB, headers TEXT
    );
    CREATE TABLE sketches (content INTEGER PRIMARY KEY, sketch BLOB);
    -- All the links of a version: see links.py.
    CREATE TABLE links (content INTEGER PRIMARY KEY, targets BLOB NOT NULL, packed BLOB NOT NULL);
    CREATE VIRTUAL TABLE backlinks USING fts5(
        targets, content = '', detail = none, columnsize = 0, tokenize = ascii
    );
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
        alternates TEXT NOT NULL DEFAULT '',  -- the translations that a sitemap gives it, as JSON
        PRIMARY KEY (page, source)
    ) WITHOUT ROWID;
    CREATE INDEX frontier ON claims (queue, depth, page) WHERE state = 'queued';
    CREATE INDEX trapped ON claims (queue) WHERE reason = 'barren';
    CREATE INDEX idle ON claims (queue) WHERE reason = 'parameter';
    -- What the search index is to hold.
    CREATE TABLE documents (
        page INTEGER PRIMARY KEY,
        content INTEGER NOT NULL UNIQUE,
        docsets TEXT NOT NULL,
        alternates TEXT NOT NULL DEFAULT ''
    );
    CREATE TABLE labels (page INTEGER PRIMARY KEY, label TEXT NOT NULL);  -- see labels.py
    -- Addresses that stand for a document: redirects, copies, pages with a canonical link.
    CREATE TABLE aliases (
        page INTEGER PRIMARY KEY, document INTEGER NOT NULL, reason TEXT NOT NULL
    );
    CREATE INDEX aliases_by_document ON aliases (document);
    CREATE TABLE losses (
        url TEXT PRIMARY KEY, host TEXT NOT NULL, length INTEGER NOT NULL, time REAL NOT NULL
    );
    -- Links to a #fragment that the target lacks, and the versions whose links were checked.
    CREATE TABLE dead_anchors (
        target INTEGER NOT NULL,
        content INTEGER NOT NULL,
        fragment TEXT NOT NULL,
        PRIMARY KEY (target, content, fragment)
    ) WITHOUT ROWID;
    CREATE TABLE anchors_checked (content INTEGER PRIMARY KEY);
    -- The vectors of passages, by a hash of their text, and each page's hashes, in order.
    CREATE TABLE vectors (digest BLOB NOT NULL UNIQUE, vector BLOB NOT NULL);
    CREATE TABLE passage_lists (
        page INTEGER PRIMARY KEY, stamp INTEGER NOT NULL, digests BLOB NOT NULL
    );
    -- Which documents have each sentence, and the state in which each one was hashed.
    CREATE TABLE sentences (
        hash INTEGER NOT NULL, page INTEGER NOT NULL, PRIMARY KEY (hash, page)
    ) WITHOUT ROWID;
    CREATE TABLE hashed (page INTEGER PRIMARY KEY, state TEXT NOT NULL, hashes BLOB NOT NULL);
    -- A hash of each row of a table's last file, of the columns with these keys.
    CREATE TABLE fingerprints (
        records TEXT PRIMARY KEY, keys TEXT NOT NULL, packed BLOB NOT NULL,
        reading TEXT NOT NULL  -- how the rows were read, if all of them are stored so
    );
    -- What was changed in the console. The last three are JSON.
    CREATE TABLE edits (
        id INTEGER PRIMARY KEY, time REAL NOT NULL, author TEXT NOT NULL, kind TEXT NOT NULL,
        subject TEXT NOT NULL, before TEXT NOT NULL, after TEXT NOT NULL
    );
    {OVERLAY.tables};
    ALTER TABLE changes ADD COLUMN todo TEXT;
    CREATE INDEX changes_by_todo ON changes (todo) WHERE todo IS NOT NULL;
    INSERT INTO changes (kind, url, serial, detail) VALUES ('start', '', 0, hex(randomblob(8)))
"""

CRAWL = formats.Schema("crawl", formats.CRAWL, _TABLES)
