"""Write out the crawled pages, numbered from 1 in the order of their addresses.

jsonl, xml   each page with its title, words, forward and backward links
words        a line a word: word page count page count …
pages DIR    files 1, 2, 3… that hold the URL, the depth, then the page as it was fetched
"""

import sys
from argparse import Namespace
from pathlib import Path

from searchkit.admin import export
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.crawl.db.database import CrawlDb
from searchkit.errors import UsageError


def configure(parser: Parser) -> None:
    formats = ("jsonl", "xml", "words", "pages")
    parser.add_argument("--format", choices=formats, default="jsonl", help="default: jsonl")
    parser.add_argument("target", nargs="?", metavar="DIR", help="where the format `pages` writes")


def run(args: Namespace) -> int:
    if (args.format == "pages") != bool(args.target):
        raise UsageError(
            "only the format `pages` takes a folder, and it needs one: --format pages DIR"
        )
    with CrawlDb(args.folder) as db:
        if args.format == "pages":
            count = export.write_pages(db, Path(args.target))
            console.say(args, f"Wrote {console.counted(count, 'page')} to {args.target}.")
        elif args.format == "xml":
            export.write_xml(db, sys.stdout.buffer)
        elif args.format == "words":
            sys.stdout.writelines(line + "\n" for line in export.word_lines(db))
        else:
            for page in export.pages(db):
                console.print_json(page)
        return 0 if db.has_documents() else 1
