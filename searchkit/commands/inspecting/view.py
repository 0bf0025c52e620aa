"""List the published documents, or show one."""

from argparse import Namespace

from searchkit import Index
from searchkit.commands import console
from searchkit.commands.options import Parser


def configure(parser: Parser) -> None:
    parser.add_argument("url", nargs="?", metavar="URL")
    parser.add_json()


def run(index: Index, args: Namespace) -> int:
    if args.url is None:
        return console.print_rows(args, index.pages(), "url", "title", "size", "modified")
    page = console.plain(index.page(args.url))
    if args.json:
        console.print_json(page)
    console.print_facts(args, {name: _lines(value) for name, value in page.items()})
    return 0


def _lines(value: object) -> list[object]:
    if isinstance(value, dict):
        return [", ".join(f"{word} ({count})" for word, count in value.items())]
    if isinstance(value, list):
        return [len(value), *value]
    return [] if value is None else [value]
