"""Creates the tables of search.db."""

from sqlite_utils import Database, Migrations

from searchkit.index.schema import POSITIONAL
from searchkit.storage.migrations import run_script

search = Migrations("search")


@search()
def search_1(database: Database) -> None:
    run_script(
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
        -- Compressed: see documents.py.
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
        -- Posting lists: see postings.py. The column `strengths` holds the impacts.
        CREATE TABLE postings (key INTEGER PRIMARY KEY, documents BLOB, strengths BLOB);
        CREATE TABLE words (word TEXT PRIMARY KEY, documents INTEGER NOT NULL) WITHOUT ROWID
        """,
    )


@search()
def search_2(database: Database) -> None:
    """A file is never migrated: a new one passes through here, and an old one is read as it is."""
    run_script(
        database,
        f"""
        DROP TABLE texts;
        DROP TABLE aliases;
        DROP TABLE matches;
        DROP TABLE postings;
        DROP TABLE words;
        ALTER TABLE documents ADD COLUMN page INTEGER;
        ALTER TABLE documents ADD COLUMN description TEXT;
        ALTER TABLE documents ADD COLUMN noarchive INTEGER;
        ALTER TABLE documents ADD COLUMN passages INTEGER;
        ALTER TABLE documents ADD COLUMN buckets INTEGER;
        ALTER TABLE documents ADD COLUMN fields TEXT;
        -- The id is the document's, shifted left, plus the part's number: see index/documents.py.
        CREATE TABLE parts (id INTEGER PRIMARY KEY, data BLOB NOT NULL);
        -- Answers phrases and `title:`. It is fed our own terms, and splits them at spaces.
        CREATE VIRTUAL TABLE matches USING fts5(
            {", ".join(POSITIONAL)},
            content = '', columnsize = 0, tokenize = "ascii tokenchars '+#._-|,='"
        );
        -- A list for each term, keyword and number field, in pieces: see postings.py.
        CREATE TABLE postings (
            key TEXT NOT NULL,
            first INTEGER NOT NULL,
            count INTEGER NOT NULL,
            entries BLOB NOT NULL,
            PRIMARY KEY (key, first)
        ) WITHOUT ROWID
        """,
    )
