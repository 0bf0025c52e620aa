"""Simulates a crawl over the stored pages, with no network, and then rolls it back."""

from searchkit.config.sets import Sets
from searchkit.config.spider import SpiderConfig
from searchkit.crawl import start_points
from searchkit.crawl.scheduler import Scheduler
from searchkit.store import crawl_status, sources
from searchkit.store.database import CrawlDb
from searchkit.store.sources import SourceRecord


def dry_run(
    db: CrawlDb,
    config: SpiderConfig,
    sets: Sets,
    wanted: list[SourceRecord],
    forgotten: list[SourceRecord],
) -> list[crawl_status.CrawlStatus]:
    """Return the crawl status of each document that today's rules would drop.

    It assumes that no page has changed since it was fetched.
    """
    db.begin()
    try:
        for record in forgotten:
            sources.forget(db, record)
        chosen = [start_points.source_of(sources.remember(db, source), sets) for source in wanted]
        queues: set[str] = set()
        scheduler = Scheduler(db, config, chosen, None, lambda queue, _: queues.add(queue))
        sitemaps = scheduler.frontier.first_sitemaps()
        number = sources.next_round(db)
        for source in chosen:
            sources.begin_round(db, source.record, number)
            scheduler.seed(source)
        while queues:
            queue = queues.pop()
            while taken := scheduler.frontier.take(queue):
                entry, page = taken[0], scheduler.pages.get(taken[0].page)
                if decision := scheduler.late_refusal(entry, page):
                    scheduler.frontier.refuse(entry, decision.refusal, decision.detail)
                else:
                    scheduler.expand(entry, scheduler.pages.accepted(entry.page), sitemaps)
        for source in chosen:
            sources.finish_round(db, source.record)
        leaving = (crawl_status.status_of(db, url) for url in sources.orphaned_documents(db))
        return [status for status in leaving if status]
    finally:
        db.rollback()
