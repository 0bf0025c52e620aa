"""Publish one page now, also while a crawl runs.

With FILE, that is the page, and it stays as it is until it is removed or pushed again. Without, the
page is fetched, and leaves the index if it is gone. Exits 1 if it was read but is not indexed.
"""

import sys
from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path

from searchkit import Index, UsageError
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.config.spider import read_spider_config
from searchkit.extract.media_types import type_by_name


def configure(parser: Parser) -> None:
    parser.add_argument("url", metavar="URL")
    parser.add_argument("file", nargs="?", metavar="FILE", help="the page itself; - is stdin")
    parser.add_argument(
        "--type", help="FILE's media type or suffix (default: by its name, else text/html)"
    )
    parser.add_json("print the result as JSON")


def run(index: Index, args: Namespace) -> int:
    content, kind = None, args.type
    if args.file:
        config = read_spider_config(args.folder)
        with nullcontext(sys.stdin.buffer) if args.file == "-" else open(args.file, "rb") as file:
            content = file.read(max(config.max_file_size, config.max_doc_size) + 1)
        name = f"page.{kind.lstrip('.')}" if kind else "page" + Path(args.file).suffix
        kind = kind if kind and "/" in kind else type_by_name(f"file:///{name}") or kind
    elif kind:
        raise UsageError("--type is that of a FILE", "give one, or leave out --type")
    pushed = index.push(args.url, content, type=kind)
    message = (
        f"Published {pushed.url}."
        if pushed.indexed
        else f"{pushed.url} is not in the index: {pushed.why}."
    )
    if pushed.closed:
        message += f"\n{pushed.closed}"
    console.done(args, message, **vars(pushed), indexed=pushed.indexed)
    return 0 if pushed.indexed or pushed.reason == "not_found" else 1
