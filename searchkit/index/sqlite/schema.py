"""Creates the tables of search.db."""

from sqlite_utils import Database, Migrations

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
