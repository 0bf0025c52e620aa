"""Describes the outcome of a publish in words, for `index` and the crawling commands."""

from searchkit import Publication
from searchkit.commands.options import Parser
from searchkit.logs import counted


def add_semantic_option(parser: Parser) -> None:
    parser.add_argument(
        "--semantic",
        nargs="?",
        const=True,
        metavar="MODEL",
        help="from now on, also search by meaning; MODEL is a name on huggingface.co, or a folder",
    )


def describe(publication: Publication) -> str:
    pages = counted(publication.documents, "page")
    embedded = f" Embedded {counted(publication.embedded, 'passage')}." * bool(publication.embedded)
    if not publication.published:
        return f"The index is up to date, with {pages}.{embedded}"
    return (
        f"Published {pages}: {publication.added:,} added, {publication.changed:,} changed, "
        f"{publication.removed:,} removed.{embedded}"
    )
