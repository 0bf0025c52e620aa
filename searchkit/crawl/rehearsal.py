"""A crawl over the stored pages alone, which is then undone."""

from searchkit.crawl import starts
from searchkit.crawl.admission import Admission
from searchkit.crawl.run import Crawl
from searchkit.store import fates, settling, sources
from searchkit.store.sources import SourceRecord


def rehearse(crawl: Crawl, named: list[SourceRecord], forgotten: list[str]) -> list[fates.Fate]:
    """The fates of the documents that today's rules would drop, if no page has changed."""
    db = crawl.db
    db.begin()
    try:
        for record in crawl.start_points(forgotten):
            sources.forget(db, record)
        wanted = named or ([] if forgotten else crawl.everything())
        chosen = [starts.source_of(sources.remember(db, each), crawl.sets) for each in wanted]
        queues: set[str] = set()
        admission = Admission(db, crawl.config, chosen, None, lambda queue, _: queues.add(queue))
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
                    admission.expand(claim, admission.pages.get(claim.page), sitemaps)
        for source in chosen:
            sources.finish_round(db, source.record)
        leaving = (fates.fate_of(db, url) for url in settling.Settlement(db).leaving())
        return [fate for fate in leaving if fate]
    finally:
        db.connection.rollback()
