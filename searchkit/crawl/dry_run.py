"""A crawl over the stored pages alone, which is then undone."""

from searchkit.config.sets import Sets
from searchkit.config.spider import SpiderConfig
from searchkit.crawl import start_points
from searchkit.crawl.db import crawl_status, sources
from searchkit.crawl.db.database import CrawlDb
from searchkit.crawl.db.sources import SourceRecord
from searchkit.crawl.scheduler import Admission


def rehearse(
    db: CrawlDb,
    config: SpiderConfig,
    sets: Sets,
    wanted: list[SourceRecord],
    forgotten: list[SourceRecord],
) -> list[crawl_status.Fate]:
    """The fates of the documents that today's rules would drop, if no page has changed."""
    db.begin()
    try:
        for record in forgotten:
            sources.forget(db, record)
        chosen = [start_points.source_of(sources.remember(db, each), sets) for each in wanted]
        queues: set[str] = set()
        admission = Admission(db, config, chosen, None, lambda queue, _: queues.add(queue))
        sitemaps = admission.frontier.first_sitemaps()
        number = sources.next_round(db)
        for source in chosen:
            sources.begin_round(db, source.record, number)
            admission.seed(source)
        while queues:
            queue = queues.pop()
            while claim := admission.frontier.take(queue):
                if verdict := admission.last_word(claim):
                    admission.frontier.refuse(claim, verdict.refusal, verdict.detail)
                else:
                    admission.expand(claim, admission.pages.accepted(claim.page), sitemaps)
        for source in chosen:
            sources.finish_round(db, source.record)
        leaving = (crawl_status.fate_of(db, url) for url in sources.unclaimed_documents(db))
        return [fate for fate in leaving if fate]
    finally:
        db.rollback()
