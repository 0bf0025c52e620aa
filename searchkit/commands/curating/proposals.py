"""List the sites that visitors have proposed, and confirm or reject them.

`vagabond_daemon` crawls them. Only a confirmed site may be on a private address. A rejection covers
the address's host and folder: no visitor or daemon can bring those pages, and any that they have
brought are removed.
"""

from argparse import Namespace

from searchkit.admin.curation import proposals
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.crawl.db.database import CrawlDb
from searchkit.crawl.db.verdicts import CONFIRMED, REJECTED
from searchkit.logs import iso_time


def configure(parser: Parser) -> None:
    verdicts = parser.add_mutually_exclusive_group()
    verdicts.add_argument("--confirm", metavar="URL|all")
    verdicts.add_argument("--reject", metavar="URL|all")
    parser.flag("--rejected", help="list the rejected ones; they cannot be proposed again")
    parser.add_json()


def run(args: Namespace) -> int:
    with CrawlDb(args.folder) as db:
        if typed := args.confirm or args.reject:
            verdict = CONFIRMED if args.confirm else REJECTED
            chosen = proposals.named(db, typed, verdict)
            proposals.judge(db, chosen, verdict)
            message = f"{verdict.title()} {console.counted(len(chosen), 'proposal')}."
            return console.done(args, message, status=verdict, urls=[each.url for each in chosen])
        rows = (
            {
                "url": each.url,
                "status": each.status,
                "confirmed": each.status == CONFIRMED,
                "time": iso_time(each.time),
                "crawled": iso_time(each.source.crawled)
                if each.source and each.source.crawled
                else None,
            }
            for each in proposals.proposals(db)
            if (each.status == REJECTED) == args.rejected
        )
        return console.print_rows(args, rows, "url", "status", "time", "crawled")
