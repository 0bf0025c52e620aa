"""Keep an index alive and fresh, by five jobs that each run on a period of their own.

  db      checks and mends, as `status` does
  check   fetches the longest-unchecked documents again, and follows their new links
  tables  reads the tables of `records` again
  search  crawls the sites that visitors proposed and you confirmed
  cache   trims the response cache and the query log

After its work a job sleeps for the rest of its period, and at least half of it. Periods are in
seconds. The daemon gives way to any crawl that you start.
"""

import sys
from argparse import Namespace
from functools import partial

from searchkit import Index, UsageError, processes
from searchkit.admin.daemon import QUEUE_PERIOD, Settings, run_daemon
from searchkit.admin.proposals import DEPTH
from searchkit.commands import console
from searchkit.commands.options import Parser, amount, whole
from searchkit.crawl.recheck import Reach

SHORTEST_PERIOD = 0.1
_PERIODS = {"db": 60, "check": 60, "tables": 3_600, "search": 3_600, "cache": 3_600}
_COUNTS = {
    "check_nb": (100, "documents to check in a round"),
    "growth_depth": (1, "links to follow from a checked document"),
    "search_depth": (DEPTH, "links to follow from a proposed address"),
    "cache_max": (100, "cached responses to keep"),
}


def configure(parser: Parser) -> None:
    parser.add_index_name()
    for job, seconds in _PERIODS.items():
        parser.option(f"-{job}_period S", f"default: {seconds}", type=amount, default=seconds)
    parser.option(
        "-publish_period S",
        "the least time between publishes (default: 600)",
        type=amount,
        default=600,
    )
    for name, (default, meaning) in _COUNTS.items():
        parser.option(
            f"-{name} N", f"{meaning} (default: {default})", type=whole(), default=default
        )
    parser.flag("-l", "-local", dest="local", help="follow no link to another host (the default)")
    parser.flag("-outside", help="follow links to other hosts too")
    parser.flag("-L", "-Local", dest="below", help="follow no link to a parent folder")
    parser.flag("-confirmed", help="crawl only the proposals that you have confirmed (the default)")
    parser.flag("-unconfirmed", help="crawl whatever visitors propose")
    parser.flag("-d", "-detached", dest="detach", help="run in the background")
    parser.flag("-v", "-verbose", dest="verbose", help="print what each job did")
    parser.flag("--once", help="for cron: each job once, then publish; exit 1 if one failed")


def run(index: Index, args: Namespace) -> int:
    if (args.local and args.outside) or (args.confirmed and args.unconfirmed):
        pair = "-l and -outside" if args.local and args.outside else "-confirmed and -unconfirmed"
        raise UsageError(f"{pair} exclude each other", "give one")
    settings = Settings(
        periods={job: max(getattr(args, f"{job}_period"), SHORTEST_PERIOD) for job in _PERIODS}
        | {"queue": QUEUE_PERIOD},
        publish_period=args.publish_period,
        reach=Reach(args.check_nb, args.growth_depth, not args.outside, args.below),
        search_depth=args.search_depth,
        confirmed_only=not args.unconfirmed,
        cache_max=args.cache_max,
    )

    def on_start() -> None:
        if not args.once:
            console.say(args, f"Started on index '{index.name}'; `stop_daemon` stops it.")
        sys.stdout.flush()

    went_well = run_daemon(
        args.folder,
        settings,
        once=args.once,
        detach=args.detach,
        on_start=on_start,
        tell=partial(_tell, args),
        complain=partial(_complain, args),
    )
    return 0 if went_well else 1


def _tell(args: Namespace, text: str) -> None:
    if args.verbose:
        console.say(args, text)
        sys.stdout.flush()


def _complain(args: Namespace, text: str) -> None:
    if not args.detach:  # the log has it
        console.warn(args, text)


def configure_stop_daemon(parser: Parser) -> None:
    parser.add_index_name()


def run_stop_daemon(index: Index, args: Namespace) -> int:
    """
    Stop the `vagabond_daemon` of this index, and wait until it has ended. Exits 1 if none runs.
    """
    console.say(args, f"Stopped {processes.stop(args.folder, 'daemon')}.")
    return 0
