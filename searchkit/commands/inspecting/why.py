"""Tell why an address is or is not in the index, and which links led to it.

Exits 0 if a search can find the page, and 1 if not. With no URL it lists every address that was
left out, apart from those outside the crawl's scope.
"""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict

from searchkit.admin.why import Explanation, account_for, note_publication
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.crawl import reasons
from searchkit.crawl.db import crawl_status
from searchkit.crawl.db.database import CrawlDb
from searchkit.logs import iso_time

LONGEST_PATH = 24


def configure(parser: Parser) -> None:
    parser.add_argument("url", nargs="?", metavar="URL")
    parser.add_json()


def run(args: Namespace) -> int:
    with CrawlDb(args.folder) as db:
        if args.url is None:
            rows = (
                {
                    "url": each.url,
                    "reason": each.reason,
                    "why": reasons.explain(each.reason, each.detail),
                }
                for each in crawl_status.statuses(db)
                if each.reason not in ("indexed", "out_of_scope")
            )
            return console.print_rows(args, rows, "url", "why")
        account = account_for(db, args.url)
    note_publication(args.folder, account)
    if args.json:
        times = {name: moment and iso_time(moment) for name, moment in _times(account).items()}
        console.print_json(asdict(account) | times | {"why": account.explanation})
    _print(args, account)
    return 0 if account.indexed else 1


def _times(account: Explanation) -> dict[str, float | None]:
    return {"checked": account.checked, "failing_since": account.failing_since}


def _print(args: Namespace, account: Explanation) -> None:
    if account.reason == "indexed":
        verdict = f"is in the index{f' ({account.detail})' * bool(account.detail)}"
    elif account.indexed:
        verdict = f"is still in the index as it was, though {account.explanation}"
    else:
        verdict = f"is not in the index: {account.explanation}"
    console.say(args, f"{account.url} {verdict}.")
    path = account.path
    if len(path) > LONGEST_PATH:
        path = [*path[:12], f"… {len(path) - LONGEST_PATH:,} more …", *path[-12:]]
    facts: dict[str, Sequence[object]] = {
        "cure": [reasons.CURES.get(account.reason)],
        "found as": [account.found_as],
        "nearest known": [account.nearest],
        "HTTP status": [account.status],
        **{name.replace("_", " "): [at and iso_time(at)] for name, at in _times(account).items()},
        "claimed by": account.sources,
        "reached by": [f"{'→ ' * bool(at)}{url}" for at, url in enumerate(path)],
        "linked from": [] if account.indexed else account.linked_from,
    }
    rows = [
        (name * (not at), str(value))
        for name, values in facts.items()
        for at, value in enumerate(values)
        if value
    ]
    console.table(args, rows)
