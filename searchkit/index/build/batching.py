"""Reads documents from crawl.db in batches for the workers to analyse."""

from collections.abc import Callable, Iterable, Iterator

from searchkit.crawl.db.accepted import AcceptedDocuments
from searchkit.index.build import quoting, versions
from searchkit.index.build import site as sites
from searchkit.index.build.analysing import Work
from searchkit.index.build.entries import NewDocument

BATCH_DOCUMENTS = 400
BATCH_BYTES = 1 << 20
LISTED_SHARE = 0.1  # a listed document is only compared, which is little work for its size


def works(
    accepted: AcceptedDocuments,
    site: sites.Site,
    pages: Iterable[int],
    first_id: int,
    note_sources: Callable[[str], None] = lambda _: None,
) -> Iterator[Work]:
    """Yield the pages in batches, numbered from `first_id`.

    `note_sources` is called for each page in turn, with the pages that link to it.
    """
    new, size = [], 0.0
    for number, page in enumerate(pages, first_id):
        document = accepted.document(page)
        note_sources(document.linking_pages)
        root = sites.root_of(document.url, accepted.roots)
        repeated = site.repeated_at(document.url, document.language, accepted.roots)
        host_size = site.host_sizes.get(document.host, 0)
        listed = list(accepted.entries_of(page))
        twin = versions.twin_of(accepted, document, site.version_folders)
        sources = quoting.sources_of(accepted, document)
        copies = accepted.copies_of(page) if document.aliases else []
        new.append(
            NewDocument(number, document, root, repeated, host_size, listed, twin, sources, copies)
        )
        compared = [sketch for *_, sketch in listed] + [each.packed for each in sources]
        compared += [packed for _, _, packed in copies]
        size += len(document.packed) + LISTED_SHARE * sum(map(len, filter(None, compared)))
        if len(new) >= BATCH_DOCUMENTS or size >= BATCH_BYTES:
            yield Work(site.average_length, new)
            new, size = [], 0
    if new:
        yield Work(site.average_length, new)
