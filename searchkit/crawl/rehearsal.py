"""A crawl over the stored pages alone, which is then undone."""

from searchkit.config.sets import Sets
from searchkit.config.spider import SpiderConfig
from searchkit.crawl import starts
from searchkit.crawl.admission import Admission
from searchkit.store import fates, sources, upkeep
from searchkit.store.crawl_db import CrawlDb
from searchkit.store.sources import SourceRecord


def rehearse(
    db: CrawlDb,
    config: SpiderConfig,
    sets: Sets,
    wanted: list[SourceRecord],
    forgotten: list[SourceRecord],
) -> list[fates.Fate]:
    """The fates of the documents that today's rules would drop, if no page has changed."""
    db.begin()
    try:
        for record in forgotten:
            sources.forget(db, record)
        chosen = [starts.source_of(sources.remember(db, each), sets) for each in wanted]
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
        leaving = (fates.fate_of(db, url) for url in upkeep.unclaimed_documents(db))
        return [fate for fate in leaving if fate]
    finally:
        db.rollback()
