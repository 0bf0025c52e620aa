"""Merge what has changed into the search index, and publish it.

If a reader or a Converter has changed, it first reads the affected stored pages again. It fetches
no page, and is safe to run again after any failure.
"""

from argparse import Namespace

from searchkit import Index, UsageError
from searchkit.commands import console
from searchkit.commands.indexing.publishing import add_semantic_option, describe
from searchkit.commands.options import Parser, whole
from searchkit.logs import counted


def configure(parser: Parser) -> None:
    parser.add_index_name()
    parser.add_argument(
        "-j", dest="jobs", type=whole(1, 64), metavar="N", help="processes (default: one a core)"
    )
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
