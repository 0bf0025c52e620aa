"""List the published documents, or show one.

For one document it also shows the text that is searched, and what is cut and why. That follows
pages.cnf as it is now, so a selector can be tried before `index` applies it.
"""

from argparse import Namespace
from itertools import groupby
from operator import attrgetter

from searchkit import Index
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.logs import printable


def configure(parser: Parser) -> None:
    parser.add_argument("url", nargs="?", metavar="URL")
    parser.add_json()


def run(index: Index, args: Namespace) -> int:
    if args.url is None:
        return console.print_rows(args, index.pages(), "url", "title", "size", "modified")
    page = console.plain(index.page(args.url))
    if args.json:
        console.print_json(page)
    text = page.pop("text")
    console.print_facts(args, {name: _lines(value) for name, value in page.items()})
    for why, blocks in groupby(text, key=attrgetter("cut")):
        lines = ["    " + printable(" ".join(block.text.split())) for block in blocks]
        console.say(args, "\n".join([f"\ncut ({why}):" if why else "\nkept:", *lines]))
    return 0


def _lines(value: object) -> list[object]:
    if isinstance(value, dict):
        return [", ".join(f"{word} ({count})" for word, count in value.items())]
    if isinstance(value, list):
        return [len(value), *value]
    return [] if value is None else [value]
