"""List broken links and broken #anchors, by the page that holds them.

It knows only what the last crawl requested, so links to outside sites and to images are not
checked. Exits 1 if anything is broken.
"""

from argparse import Namespace
from itertools import groupby

from searchkit import Index
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.logs import counted
from searchkit.reports.crawls import LINK_COLUMNS, SITE_COLUMNS
from searchkit.reports.export import as_csv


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
        console.say(args, f"{counted(len(broken), 'broken link')} on {pages}{_as_of(index)}.")
    return 1 if broken else 0


def configure_servrep(parser: Parser) -> None:
    parser.add_index_name()
    parser.flag("--csv", help="print CSV")
    parser.add_json("print JSON, one object for each site")


def run_servrep(index: Index, args: Namespace) -> int:
    """Show how many documents each site has, and how its downloads went."""
    sites = index.sites()
    outcomes = [outcome for site in sites for outcome in site.outcomes]
    if args.csv:
        print(as_csv(map(vars, outcomes), SITE_COLUMNS), end="")
        return 0 if sites else 1
    status = console.print_rows(args, sites, "site", "documents", "left_out", "failed")
    console.say(args, "" if sites else "Nothing has been crawled.")
    rows = [(outcome.site, outcome.outcome, outcome.status, outcome.pages) for outcome in outcomes]
    console.table(args, rows, ("site", "outcome", "HTTP status", "pages"))
    if sites:
        console.say(args, f"\nThese are the counts{_as_of(index)}.")
    return status


def _as_of(index: Index) -> str:
    crawled = index.crawl_time()
    return f", as of the crawl at {console.plain(crawled)}" if crawled else ""
