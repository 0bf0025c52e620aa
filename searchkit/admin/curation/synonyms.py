"""Lists, adds and removes the groups of synonyms that are stored with the pins."""

import sqlite3
from collections.abc import Iterable

from searchkit.config.searchd import read_search_config
from searchkit.errors import NotFound, UsageError
from searchkit.logs import printable
from searchkit.search.curation import key_of
from searchkit.search.query.stand_ins import LONGEST_RUN
from searchkit.storage import curation
from searchkit.store.database import CrawlDb
from searchkit.store.overlay import changing
from searchkit.visitors import query_log

MOST_NAMES, LONGEST_NAME = 20, 200


def group_of(names: Iterable[str]) -> list[str]:
    """Return the distinct names of a group, or raise UsageError."""
    lines = (" ".join(printable(name).split()) for name in names)
    group = list({key_of(line): line for line in lines if key_of(line)}.values())
    if not 1 < len(group) <= MOST_NAMES:
        cause = f"a group has 2 to {MOST_NAMES} different words or phrases"
        raise UsageError(cause, 'such as "bin day" and "waste collection"')
    if any(len(name) > LONGEST_NAME or len(name.split()) > LONGEST_RUN for name in group):
        raise UsageError("a synonym is too long", f"keep each within {LONGEST_RUN} words")
    return group


def key_of_group(names: Iterable[str]) -> str:
    return "\n".join(sorted(map(key_of, group_of(names))))


def groups(tables: sqlite3.Connection) -> list[list[str]]:
    return [names for _, _, names in sorted(curation.entries(tables, curation.SYNONYMS))]


def add(db: CrawlDb, names: Iterable[str]) -> list[str]:
    group = group_of(names)
    with changing(db):
        curation.put(db.connection, curation.SYNONYMS, key_of_group(group), group)
    days = read_search_config(db.folder).query_log_days
    for name in group:
        query_log.note_mending(db.folder, name, True, "", days)
    return group


def remove(db: CrawlDb, names: Iterable[str]) -> None:
    with changing(db):
        if not curation.delete(db.connection, curation.SYNONYMS, key_of_group(names)):
            raise NotFound("there is no such group", "`synonyms` lists them")
