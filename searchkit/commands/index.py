"""Merge what has changed into the search index, and publish it.

If a reader or a Converter has changed, it first reads the affected stored pages again. It fetches
no page, and is safe to run again after any failure.
"""

import os
from argparse import Namespace

from searchkit import Index, Publication, UsageError
from searchkit.commands import console
from searchkit.commands.options import Parser, whole
from searchkit.logs import counted


def configure(parser: Parser) -> None:
    parser.add_index_name()
    parser.option("-j N", "processes (default: one a core)", dest="jobs", type=whole(1, 64))
    parser.flag("--rebuild", help="index every stored page anew, and refresh link popularity")
    parser.flag(
        "--rollback",
        help="go back to the previous index, and publish nothing until the next `index`",
    )
    add_semantic_option(parser)
    parser.add_argument(
        "--no-semantic",
        dest="semantic",
        action="store_const",
        const=False,
        help="search by words alone again",
    )
    parser.add_json("print the result as JSON")


def run(index: Index, args: Namespace) -> int:
    if args.rollback and args.rebuild:
        raise UsageError("--rollback and --rebuild exclude each other", "give one")
    if args.rollback:
        index.roll_back()
        count = index.count()
        message = (
            f"Went back to {counted(count, 'page')}. Nothing is published until the next `index`."
        )
        return console.done(args, message, documents=count, paused=True)
    with console.progress_bar(args) as progress:
        publication = index.publish(
            rebuild=args.rebuild, jobs=args.jobs, semantic=args.semantic, progress=progress
        )
    return console.done(args, describe(publication), **vars(publication))


def add_semantic_option(
    parser: Parser, effect: str = "from now on, also search by meaning"
) -> None:
    parser.option(
        "--semantic MODEL",
        f"{effect}; MODEL is a name on huggingface.co, or a folder",
        nargs="?",
        const=True,
    )


def is_start(model: str | bool | None) -> bool:
    """Return True if what follows --semantic is a site's address or folder, and no model."""
    if not isinstance(model, str):
        return False
    if os.path.isdir(model):
        return not os.path.exists(os.path.join(model, "tokenizer.json"))
    return bool({".", ":"} & set(model.partition("/")[0]))


def describe(publication: Publication) -> str:
    pages = counted(publication.documents, "page")
    embedded = (
        f" Embedded {counted(publication.embedded, 'passage')}." if publication.embedded else ""
    )
    if not publication.published:
        return f"The index is up to date, with {pages}.{embedded}"
    return (
        f"Published {pages}: {publication.added:,} added, {publication.changed:,} changed, "
        f"{publication.removed:,} removed.{embedded}"
    )
