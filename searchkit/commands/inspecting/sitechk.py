"""List broken links and broken #anchors, by the page that holds them.

It knows only what the last crawl asked for, so links to outside sites and to images are not
checked. Exits 1 if anything is broken.
"""

from argparse import Namespace
from itertools import groupby

from searchkit.admin.reports import crawls, spreadsheet
from searchkit.commands import console
from searchkit.commands.options import Parser


def configure(parser: Parser) -> None:
    parser.add_index_name()
    parser.flag("--redirects", help="also list links that are redirected")
    parser.flag("--csv", help="print CSV")
    parser.add_json()


def run(args: Namespace) -> int:
    rows = crawls.broken_links(args.folder, args.redirects)
    broken = sum(row["problem"] != "redirect" for row in rows)
    if args.csv:
        print(spreadsheet.as_csv(rows, crawls.LINK_COLUMNS), end="")
    elif args.json:
        console.print_rows(args, rows)
    else:
        for page, links in groupby(rows, key=lambda row: row["page"]):
            console.say(args, page)
            console.table(args, [("›", row["link"], row["status"], row["detail"]) for row in links])
            console.say(args, "")
        pages = console.counted(
            len({row["page"] for row in rows if row["problem"] != "redirect"}), "page"
        )
        console.say(args, f"{console.counted(broken, 'broken link')} on {pages}.")
    return 1 if broken else 0
