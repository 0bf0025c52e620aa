"""List broken links and broken #anchors, by the page that holds them.

It knows only what the last crawl requested, so links to outside sites and to images are not
checked. Exits 1 if anything is broken.
"""

from argparse import Namespace
from itertools import groupby

from searchkit import Index
from searchkit.commands import console
from searchkit.commands.inspecting.servrep import as_of
from searchkit.commands.options import Parser
from searchkit.logs import counted
from searchkit.reports.crawls import LINK_COLUMNS
from searchkit.reports.spreadsheet import as_csv


def configure(parser: Parser) -> None:
    parser.add_index_name()
    parser.flag("--redirects", help="also list links that are redirected")
    parser.flag("--csv", help="print CSV")
    parser.add_json()


def run(index: Index, args: Namespace) -> int:
    links = index.broken_links(redirects=args.redirects)
    broken = [link for link in links if link.problem != "redirect"]
    if args.csv:
        print(as_csv(map(vars, links), LINK_COLUMNS), end="")
    elif args.json:
        console.print_rows(args, links)
    else:
        for page, on_page in groupby(links, key=lambda link: link.page):
            console.say(args, page)
            console.table(args, [("›", link.link, link.status, link.detail) for link in on_page])
            console.say(args, "")
        pages = counted(len({link.page for link in broken}), "page")
        console.say(args, f"{counted(len(broken), 'broken link')} on {pages}{as_of(index)}.")
    return 1 if broken else 0
