"""List the sponsored results, or those of one word, with the odds of each."""

from argparse import Namespace
from collections import Counter, defaultdict

from searchkit.admin.curation import commercials
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.crawl.db.database import CrawlDb
from searchkit.search.commercials import key_of


def configure(parser: Parser) -> None:
    parser.add_argument("word", nargs="?", metavar="WORD")
    parser.add_json()


def run(args: Namespace) -> int:
    with CrawlDb(args.folder) as db:
        found = commercials.commercials(db, None if args.word is None else key_of(args.word))
    counts = Counter(each.key for each in found)
    totals: defaultdict[str, float] = defaultdict(float)
    for each in found:
        totals[each.key] += each.price
    rows = (
        {
            "word": each.word,
            "price": each.price,
            "odds": round(
                each.price / totals[each.key] if totals[each.key] else 1 / counts[each.key], 4
            ),
            "owner": each.owner,
            "html": each.html,
        }
        for each in found
    )
    return console.print_rows(args, rows, "word", "price", "odds", "owner", "html")
