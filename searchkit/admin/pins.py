"""Lists, adds and removes what steers the ranking by hand: pins, synonyms and bonuses."""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import itemgetter
from urllib.parse import quote

from searchkit import urls
from searchkit.config.searchd import read_search_config
from searchkit.errors import IndexUnavailable, NotFound, UsageError
from searchkit.logs import printable
from searchkit.reports import lookup
from searchkit.search.curation import key_of, pin_key
from searchkit.search.query.stand_ins import LONGEST_RUN
from searchkit.search.searcher import Searcher
from searchkit.storage import curation
from searchkit.store.database import CrawlDb
from searchkit.store.overlay import changing
from searchkit.visitors import query_log

LONGEST_TITLE, LONGEST_TEXT, LONGEST_QUERY = 300, 1_000, 200
MOST_NAMES, LONGEST_NAME = 20, 200  # in a group of synonyms


@dataclass(frozen=True)
class Pin:
    """A page that comes first for one query; with `contains`, for all that hold its words.

    A `title` and a `text` are shown in the place of the page's own.
    """

    query: str
    url: str
    contains: bool = False
    title: str = ""
    text: str = ""


@dataclass(frozen=True)
class Bonus:
    """A page's bonus, in thousandths that are added to its score for every query."""

    url: str
    bonus: int


def _key(query: str) -> str:
    if key := pin_key(query):
        return key
    raise UsageError(
        "a pin needs a query", 'name it, as in: pin "opening hours" https://example.org/visit'
    )


def pins(tables: sqlite3.Connection, query: str | None) -> list[Pin]:
    """Return all pins, or those of one query."""
    found = curation.entries(tables, curation.PIN, None if query is None else [_key(query)])
    found.sort(key=itemgetter(0))
    return [Pin(typed, url, *shown) for _, url, (typed, *shown) in found]


def pin(db: CrawlDb, typed: Pin, position: int | None) -> Pin:
    """Add a pin, or change the one that its query has for that page."""
    key = _key(typed.query)
    title, text = (" ".join(printable(part).split()) for part in (typed.title, typed.text))
    if len(key) > LONGEST_QUERY or len(title) > LONGEST_TITLE or len(text) > LONGEST_TEXT:
        limits = f"{LONGEST_QUERY}, its title {LONGEST_TITLE} and its text {LONGEST_TEXT:,}"
        raise UsageError("the pin is too long", f"its query may have {limits} characters")
    pinned = {known.url: known for known in pins(db.connection, typed.query)}
    url = typed.url if typed.url in pinned else _address(db, typed.url, is_titled=bool(title))
    with changing(db):
        value = [pinned.get(url, typed).query, bool(typed.contains), title, text]
        curation.put(db.connection, curation.PIN, key, value, url)
        if position:
            _move(db, key, url, position)
    if url not in pinned:
        days = read_search_config(db.folder).query_log_days
        query_log.note_mending(db.folder, typed.query, typed.contains, url, days)
    return Pin(typed.query, url, typed.contains, title, text)


def _move(db: CrawlDb, key: str, url: str, position: int) -> None:
    """Pins show in the order of their rows. These go before those of the query's other forms."""
    pinned = curation.entries(db.connection, curation.PIN, [key])
    order = [other for _, other, _ in pinned if other != url]
    order.insert(position - 1, url)
    for address in reversed(order):
        curation.put_first(db.connection, curation.PIN, key, address)


def _address(db: CrawlDb, typed: str, is_titled: bool) -> str:
    try:
        with Searcher(db.folder) as searcher:
            return lookup.document(searcher, typed).url
    except NotFound as error:
        if is_titled:
            return outside(typed)
        raise NotFound(error.cause, f"{error.cure}. Another site's address needs a title") from None


def outside(typed: str) -> str:
    """Return the web address that is meant, with any anchor. A path alone is none."""
    url, anchor = urls.from_typed(typed), typed.strip().partition("#")[2]
    names_host = "://" in typed or "." in urls.name_of(url)
    if not (url.startswith(urls.WEB_SCHEMES) and names_host):
        raise UsageError(f"{typed!r} is no web address", "write it like https://example.org/page")
    if not anchor or "#" in url:
        return url
    return f"{url}#{quote(anchor, urls.FRAGMENT_SAFE + '%')}"


def unpin(db: CrawlDb, query: str, typed: str | None) -> int:
    """Drop one pin, or all of a query's, and return how many were dropped."""
    key = _key(query)
    with changing(db):
        meant: Sequence[str | None] = lookup.meanings_in(db, typed) if typed else [None]
        with suppress(IndexUnavailable), Searcher(db.folder) as searcher:
            found = searcher.find(typed) if typed else None  # as `a/` stands for `a/index.html`
            meant = [*meant, found.url] if found else meant
        meant = [*meant, typed] if typed else meant
        count = sum(curation.delete(db.connection, curation.PIN, key, url) for url in meant)
    if not count:
        raise NotFound("there is no such pin", "`pin` lists them")
    return count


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


def synonyms(tables: sqlite3.Connection) -> list[list[str]]:
    return [names for _, _, names in sorted(curation.entries(tables, curation.SYNONYMS))]


def add_synonyms(db: CrawlDb, names: Iterable[str]) -> list[str]:
    group = group_of(names)
    with changing(db):
        curation.put(db.connection, curation.SYNONYMS, key_of_group(group), group)
    days = read_search_config(db.folder).query_log_days
    for name in group:
        query_log.note_mending(db.folder, name, True, "", days)
    return group


def remove_synonyms(db: CrawlDb, names: Iterable[str]) -> None:
    with changing(db):
        if not curation.delete(db.connection, curation.SYNONYMS, key_of_group(names)):
            raise NotFound("there is no such group", "`synonyms` lists them")


def bonuses(searcher: Searcher) -> list[Bonus]:
    return [Bonus(url, bonus) for (_, url), bonus in searcher.overlay.bonuses.items()]


def bonus_of(searcher: Searcher, typed: str) -> Bonus:
    header = lookup.document(searcher, typed)
    return Bonus(header.url, searcher.index.bonuses.get(header.id, 0))


def set_bonus(db: CrawlDb, typed: str, bonus: int) -> Bonus:
    """Set the bonus of the page at a typed address. A bonus of 0 removes it."""
    with Searcher(db.folder) as searcher:
        header = lookup.document(searcher, typed)
        lookup.check_is_own(searcher, header)
        earlier_names = header.aliases()
    with changing(db):
        for url in (header.url, *earlier_names):
            curation.delete(db.connection, curation.BONUS, url)
        if bonus:
            curation.put(db.connection, curation.BONUS, header.url, bonus)
    return Bonus(header.url, bonus)
