"""Write a search that needs only a file server.

With DIR, the folder that a site was built into, it indexes that, and keeps nothing unless --data or
--index is given. Without, it exports the published index. The search holds only what a visitor with
no login may find. Exits 1 if that is no page, or if the crawl had a problem.
"""

import os
from argparse import Namespace

from searchkit import Index
from searchkit.commands import console
from searchkit.commands.index import add_semantic_option, is_start
from searchkit.commands.options import Parser
from searchkit.logs import counted


def configure(parser: Parser) -> None:
    parser.add_argument("site", nargs="?", metavar="DIR", help="the built site")
    parser.option("--output FOLDER", "where to write (default: searchkit, in DIR if given)")
    add_semantic_option(parser, "also search by meaning")
    parser.option("--cache FOLDER", "where models and vectors stay (default: ~/.cache/searchkit)")
    parser.add_json("print the result as JSON")


def run(index: Index, args: Namespace) -> int:
    # In `static --semantic DIR`, the option has taken the site for a model.
    if not args.site and is_start(args.semantic):
        args.site, args.semantic = args.semantic, True
    with console.progress_bar(args) as progress:
        keep = bool(args.data or args.index)
        meaning = {"semantic": args.semantic or False, "cache": args.cache}
        search = index.static(
            args.site, output=args.output, keep=keep, progress=progress, **meaning
        )
    lines = [
        f"{counted(search.pages, 'page')} can be found. "
        f"Wrote {search.files:,} files, {search.size / 1e6:.1f} MB, to {search.folder}."
    ]
    if args.semantic:
        lines.append(f"Embedded {counted(search.embedded, 'passage')}.")
    for count, why in (
        (search.closed, "that a visitor with no login may not find"),
        (search.unmarked, "without data-pagefind-body, which others have"),
        (search.unreachable, "from folders that have no address on the web"),
    ):
        if count:
            lines.append(f"Left out {counted(count, 'page')} {why}.")
    way = os.path.relpath(search.folder, args.site) if args.site else ".."
    way = os.path.basename(search.folder) if way.startswith("..") else way
    lines.append(f'Your pages need: <script src="/{way}/instant.js" defer></script>')
    facts = {name: value for name, value in vars(search).items() if name != "crawl"}
    console.done(args, "\n".join(lines), **facts)
    problems = search.crawl.problems if search.crawl else []
    for problem in problems:
        console.warn(args, problem)
    console.warnings(args, search.crawl.warnings if search.crawl else [])
    if not search.pages:
        console.warn(args, "the search holds no page; `crawl DIR` and `why` tell what was left out")
    return int(bool(problems) or not search.pages)
