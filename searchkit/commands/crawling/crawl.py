"""Fetch a site or a folder, index it, and publish the index.

A crawl stays on the host of its start URL, and under that URL's folder. Start points are remembered
with their options, so a bare `crawl` refreshes them all, and what sets.cnf describes. Naming a
start point again replaces its options. A crawl that was stopped goes on where it left off.

Exits 1 if it was stopped, if pages were kept that it would have dropped, if most pages of a start
point have no text, or if some start point could not be read; and 2 if none could. With --dry-run it
exits 1 if a Restrict in access.cnf fits no page.
"""

import os
from argparse import Namespace

from searchkit import Index
from searchkit.commands import console
from searchkit.commands.crawling import running
from searchkit.commands.indexing.index import add_semantic_option, describe
from searchkit.commands.options import Parser, amount, whole
from searchkit.crawl import RENDER_MODES
from searchkit.logs import counted
from searchkit.store.indexing import PAUSED


def configure(parser: Parser) -> None:
    parser.add_argument("starts", nargs="*", metavar="URL|DIR", help="where to start")
    parser.option("--depth N", "links to follow from the start (0: that page only)", type=whole())
    parser.option(
        "--max-pages N",
        "pages to fetch for each start point; in a bare crawl, pause after so many",
        type=whole(1),
    )
    parser.option("--delay SECONDS", "between requests to a host (default: 0.1)", type=amount)
    parser.flag("--subdomains", help="take in the subdomains of the start URL's host")
    parser.option("--base-url URL", "the public address of a DIR")
    parser.add_argument(
        "--render",
        choices=RENDER_MODES,
        help="which pages a browser runs (default: auto, those whose text scripts make)",
    )
    parser.flag("--ignore-noindex", help="on your own site: let no robots tag or header hold")
    parser.option("--publish-every N", "publish after each N new or changed pages", type=whole(1))
    parser.option("--forget URL", "drop a start point with its pages", action="append", default=[])
    parser.flag(
        "--dry-run", help="check the configuration, and list the stored pages it would drop"
    )
    add_semantic_option(parser)
    running.add_run_options(parser)


def run(index: Index, args: Namespace) -> int:
    # In `crawl --semantic URL`, the option has taken the start point for a model.
    if isinstance(args.semantic, str) and not args.starts and _is_start(args.semantic):
        args.starts, args.semantic = [args.semantic], True
    options = {
        name: getattr(args, name)
        for name in (
            "depth",
            "max_pages",
            "delay",
            "subdomains",
            "base_url",
            "render",
            "ignore_noindex",
        )
    }
    if args.dry_run:
        dropped = index.dry_run(*args.starts, forget=args.forget, **options)
        console.print_rows(args, dropped, "url", "why")
        pages = counted(len(dropped), "page")
        for rule in (idle := index.idle_rules()):
            console.warn(args, rule)
        verdict = "" if idle else "The configuration is sound. "
        console.say(args, f"{verdict}It would drop {pages}.")
        return int(bool(idle))
    if args.forget:
        with console.progress_bar(args) as progress:
            publication = index.forget(*args.forget, progress=progress)
        if not args.starts:
            if publication:
                console.say(args, describe(publication))
            else:
                console.warnings(args, [PAUSED])
            return 0
    with running.run_options(args) as common:
        report = index.crawl(
            *args.starts,
            publish_every=args.publish_every,
            semantic=args.semantic,
            **options,
            **common,
        )
    return running.conclude(args, report) or int(report.stopped)


def _is_start(text: str) -> bool:
    if os.path.isdir(text):
        return not os.path.exists(os.path.join(text, "tokenizer.json"))
    return bool({".", ":"} & set(text.partition("/")[0]))
