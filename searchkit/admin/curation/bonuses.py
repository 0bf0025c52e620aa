"""Bonuses: amounts that are added to a page's score for every query."""

from searchkit.crawl.db.database import CrawlDb


def set_bonus(db: CrawlDb, addresses: list[str], bonus: int) -> None:
    """For the first address. The others are earlier names of the same page."""
    db.connection.executemany("DELETE FROM bonuses WHERE url = ?", zip(addresses))
    if bonus:
        db.tables.table("bonuses").insert({"url": addresses[0], "bonus": bonus})
