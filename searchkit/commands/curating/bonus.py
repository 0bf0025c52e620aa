"""Show a page's ranking bonus. With no URL, list the pages that have one."""

from argparse import Namespace

from searchkit.admin import lookup
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.search.searcher import Searcher


def configure(parser: Parser) -> None:
    parser.add_argument("url", nargs="?", metavar="URL")
    parser.add_json()


def run(args: Namespace) -> int:
    with Searcher(args.folder) as searcher:
        if args.url is None:
            given = searcher.overlay.bonuses.items()
            rows = ({"url": url, "bonus": bonus} for (_, url), bonus in given)
            return console.print_rows(args, rows, "url", "bonus")
        header = lookup.document(searcher, args.url)
        bonus = searcher.bonuses.get(header.id, 0)
    return console.done(args, str(bonus), url=header.url, bonus=bonus)
