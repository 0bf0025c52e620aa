"""Write out the crawled pages, numbered from 1 in the order of their addresses.

jsonl, xml   each page with its title, words, forward and backward links
words        a line a word: word page count page count …
pages DIR    files 1, 2, 3… that hold the URL, the depth, then the page as it was fetched
"""

import sys
from argparse import Namespace

from searchkit import Index, UsageError
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.logs import counted


def configure(parser: Parser) -> None:
    formats = ("jsonl", "xml", "words", "pages")
    parser.add_argument("--format", choices=formats, default="jsonl", help="default: jsonl")
    parser.add_argument("target", nargs="?", metavar="DIR", help="where the format `pages` writes")


def run(index: Index, args: Namespace) -> int:
    if (args.format == "pages") != bool(args.target):
        cause = "only the format `pages` takes a folder, and it needs one"
        raise UsageError(cause, "write --format pages DIR")
    if args.format == "pages":
        count = index.dump_pages(args.target)
        console.say(args, f"Wrote {counted(count, 'page')} to {args.target}.")
    elif args.format == "xml":
        index.dump_xml(sys.stdout.buffer)
    elif args.format == "words":
        sys.stdout.writelines(line + "\n" for line in index.dump_words())
    else:
        for page in index.dump():
            console.print_json(page)
    return 0 if index.statistics().documents else 1
