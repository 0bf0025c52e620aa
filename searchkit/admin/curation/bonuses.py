"""Lists and sets bonuses: amounts that are added to a page's score for every query."""

from dataclasses import dataclass

from searchkit.reports import lookup
from searchkit.search.searcher import Searcher
from searchkit.storage import curation
from searchkit.store.database import CrawlDb
from searchkit.store.overlay import changing


@dataclass(frozen=True)
class Bonus:
    """A page's bonus, in thousandths that are added to its score for every query."""

    url: str
    bonus: int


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
