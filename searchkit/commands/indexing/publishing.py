"""Publishing, as commands show it."""

from argparse import Namespace

from searchkit.commands import console
from searchkit.crawl.db.database import CrawlDb
from searchkit.index.publish import Publication, publish


def publish_with_progress(
    args: Namespace, db: CrawlDb, rebuild: bool = False, jobs: int = 0
) -> Publication:
    with console.progress_bar(args, "indexing") as show:
        return publish(db, rebuild, jobs, show, take_over=rebuild)


def describe(publication: Publication) -> str:
    pages = console.counted(publication.documents, "page")
    if not publication.published:
        return f"The index is up to date, with {pages}."
    return (
        f"Published {pages}: {publication.added:,} added, {publication.changed:,} changed, "
        f"{publication.removed:,} removed."
    )
