"""Show how many documents each site has, and how its downloads went."""

from argparse import Namespace

from searchkit.admin.reports import crawls, spreadsheet
from searchkit.commands import console
from searchkit.commands.options import Parser


def configure(parser: Parser) -> None:
    parser.add_index_name()
    parser.flag("--csv", help="print CSV")
    parser.add_json("print JSON, one object for each site")


def run(args: Namespace) -> int:
    sites = crawls.sites(args.folder)
    outcomes = [row for site in sites for row in site["outcomes"]]
    if args.csv:
        print(spreadsheet.as_csv(outcomes, crawls.SITE_COLUMNS), end="")
        return 0 if sites else 1
    status = console.print_rows(args, sites, "site", "documents", "left_out", "failed")
    console.say(args, "" if sites else "Nothing has been crawled.")
    rows = [(row["site"], row["outcome"], row["status"], row["pages"]) for row in outcomes]
    console.table(args, rows, ("site", "outcome", "HTTP status", "pages"))
    return status
