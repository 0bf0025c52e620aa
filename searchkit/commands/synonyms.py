"""Let words or phrases find each other. With no arguments, list the groups.

  synonyms "bin day" "waste collection"

They act at once, and are stored with the pins. The Synonyms of searchd.cnf hold too, and are
neither listed nor changed.
"""

from argparse import Namespace

from searchkit import Index
from searchkit.commands import console
from searchkit.commands.options import Parser


def configure(parser: Parser) -> None:
    parser.add_argument("names", nargs="*", metavar="WORDS")
    parser.flag("--remove", help="drop this group")
    parser.flag("--dry-run", help="only show which of the commonest queries it would change")
    parser.add_json()


def run(index: Index, args: Namespace) -> int:
    if args.remove:
        if not args.dry_run:
            index.remove_synonyms(*args.names)
        return console.done(args, "Nothing was changed." if args.dry_run else "Removed the group.")
    if not args.names:
        groups = index.synonyms()
        rows = ({"words": group if args.json else ", ".join(group)} for group in groups)
        return console.print_rows(args, rows, "words")
    if args.dry_run:
        columns = ("query", "searches", "total_before", "total", "first_before", "first")
        return console.print_rows(args, index.try_synonyms(*args.names), *columns)
    group = index.add_synonyms(*args.names)
    return console.done(args, f"These now find each other: {', '.join(group)}.", words=group)
