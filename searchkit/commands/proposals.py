"""List the sites that visitors have proposed, and confirm or reject them.

The next bare `crawl`, or the daemon, fetches a confirmed site, which may be on a private address.
A rejection covers the address's host and folder: no visitor or daemon can bring those pages, and
any that they have brought are removed.
"""

from argparse import Namespace

from searchkit import Index
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.logs import counted


def configure(parser: Parser) -> None:
    verdicts = parser.add_mutually_exclusive_group()
    verdicts.add_argument("--confirm", metavar="URL|all")
    verdicts.add_argument("--reject", metavar="URL|all")
    verdicts.add_argument("--reopen", metavar="URL", help="take a verdict back")
    parser.flag("--rejected", help="list the rejected ones; they cannot be proposed again")
    parser.add_json()


def run(index: Index, args: Namespace) -> int:
    if args.reopen:
        urls = index.reopen(args.reopen)
        return console.done(args, f"Reopened {counted(len(urls), 'proposal')}.", urls=urls)
    if args.confirm or args.reject:
        verdict = "confirmed" if args.confirm else "rejected"
        urls = index.confirm(args.confirm) if args.confirm else index.reject(args.reject)
        message = f"{verdict.title()} {counted(len(urls), 'proposal')}."
        return console.done(args, message, status=verdict, urls=urls)
    rows = (
        console.plain(proposal) | {"confirmed": proposal.status == "confirmed"}
        for proposal in index.proposals(rejected=args.rejected)
    )
    return console.print_rows(args, rows, "url", "status", "time", "crawled")
