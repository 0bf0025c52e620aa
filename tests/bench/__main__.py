"""Times searchkit beside its peers, and prints a table of medians and their ratios."""

import argparse
import os
import platform
import sqlite3
import tempfile
from pathlib import Path

from tabulate import tabulate

from tests.bench import peers
from tests.bench.parts import Bench

USUAL = ("crawl", "folder", "search", "long", "growth", "sizes", "static", "static_growth")
# `meaning` needs the extra `semantic`, `opensearch` what `make test-opensearch` installs,
# `records` Meilisearch, and `million` an hour and 15 GB.
PARTS = (*USUAL, "meaning", "opensearch", "records", "million")
HEADERS = ("work", "searchkit", "against", "", "ratio", "goal", "")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)}")
    parser.add_argument("--rounds", type=int, default=3)
    usual = Path(tempfile.gettempdir(), f"searchkit-bench-{os.getuid()}")
    parser.add_argument("--work", type=Path, default=usual, help="keeps the sites between runs")
    parser.add_argument(
        "--judged", type=Path, help="has NAME.tsv, judged queries for the site WORK/sites/NAME"
    )
    parser.add_argument("--site", action="append", default=[], help="for `static`: only this one")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"{min(unknown)} is no part; choose from {', '.join(PARTS)}")
    peers.check_installed()
    os.environ["no_proxy"] = "127.0.0.1"
    print(
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, "
        f"SQLite {sqlite3.sqlite_version}; rounds: {args.rounds}"
    )
    bench = Bench(args.work.resolve(), args.rounds, args.judged, args.site)
    for part in args.parts or USUAL:
        if rows := [row.cells() for row in getattr(bench, part)()]:
            print("\n" + tabulate(rows, HEADERS, "github", disable_numparse=True), flush=True)


main()
