"""Reads from crawl.db what the workers are to analyse."""

from collections.abc import Callable, Iterable, Iterator

from searchkit.crawl.db.accepted import AcceptedDocuments
from searchkit.index.build import site as sites
from searchkit.index.build.analysing import Work
from searchkit.index.build.entries import Crawled

BATCH_DOCUMENTS = 400
BATCH_BYTES = 1 << 20


def works(
    accepted: AcceptedDocuments,
    site: sites.Site,
    pages: Iterable[int],
    first_id: int,
    note_sources: Callable[[str], None] = lambda _: None,
) -> Iterator[Work]:
    """`note_sources` is told, for each page in turn, which pages link to it."""
    crawled, size = [], 0
    for number, page in enumerate(pages, first_id):
        row, inbound = dict(accepted.document(page)), accepted.inbound(page)
        note_sources(inbound["sources"] or "")
        texts = (inbound["texts"] or "", inbound["menu_texts"] or "")
        root = sites.root_of(row["url"], accepted.roots)
        repeated = site.repeated_at(row["url"], row["language"], accepted.roots)
        host_size = site.host_sizes.get(row["host"], 0)
        crawled.append(Crawled(number, row, *texts, root, repeated, host_size))
        size += len(row["document"])
        if len(crawled) >= BATCH_DOCUMENTS or size >= BATCH_BYTES:
            yield Work(site.average_length, crawled, [])
            crawled, size = [], 0
    if crawled:
        yield Work(site.average_length, crawled, [])
