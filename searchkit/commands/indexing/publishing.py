"""Describes the outcome of a publish in one sentence, for `index` and the crawling commands."""

from searchkit import Publication
from searchkit.logs import counted


def describe(publication: Publication) -> str:
    pages = counted(publication.documents, "page")
    if not publication.published:
        return f"The index is up to date, with {pages}."
    return (
        f"Published {pages}: {publication.added:,} added, {publication.changed:,} changed, "
        f"{publication.removed:,} removed."
    )
