"""Show how many documents each site has, and how its downloads went."""

from argparse import Namespace

from searchkit import Index
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.reports.crawls import SITE_COLUMNS
from searchkit.reports.spreadsheet import as_csv


def configure(parser: Parser) -> None:
    parser.add_index_name()
    parser.flag("--csv", help="print CSV")
    parser.add_json("print JSON, one object for each site")


def run(index: Index, args: Namespace) -> int:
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
        console.say(args, f"\nThese are the counts{as_of(index)}.")
    return status


def as_of(index: Index) -> str:
    crawled = index.crawl_time()
    return f", as of the crawl at {console.plain(crawled)}" if crawled else ""
