"""Score the ranking against judged queries: MRR@10, nDCG@10 and success@1, by kind.

A row of FILE is a kind, a request and the right pages, separated by tabs. The pages are whole or
relative URLs, separated by spaces. Any one of them counts; a #fragment names the right section,
and ^3 after a page gives it a grade for nDCG.
"""

import json
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from searchkit.commands import console
from searchkit.commands.options import Parser, amount
from searchkit.commands.searching.search import add_ranking_options
from searchkit.config.grammar import read_text
from searchkit.errors import UsageError
from searchkit.search.evaluation import Evaluator, Outcome, read_judged, reciprocal, summary
from searchkit.search.searcher import Searcher


def configure(parser: Parser) -> None:
    parser.add_argument("file", metavar="FILE")
    add_ranking_options(parser)
    parser.add_argument("--save", metavar="RUN", help="write each query's result to this file")
    parser.add_argument(
        "--compare", metavar="RUN", help="list the queries that did better in a saved run"
    )
    parser.add_argument(
        "--min", type=amount, metavar="X", help="exit 1 if MRR@10 over all is below X"
    )
    parser.add_json("print the scores as JSON")


def run(args: Namespace) -> int:
    judged = read_judged(args.file)
    earlier = _saved_ranks(args.compare) if args.compare else {}
    with Searcher(args.folder) as searcher:
        evaluator = Evaluator(searcher, args.mode, args.rank)
        outcomes = [evaluator.outcome(each) for each in judged]
    if args.save:
        Path(args.save).write_text(json.dumps([asdict(each) for each in outcomes], indent=1) + "\n")

    names = sorted({each.kind for each in outcomes})
    kinds = {kind: summary([each for each in outcomes if each.kind == kind]) for kind in names}
    overall = summary(outcomes)
    worse = _worse(outcomes, earlier)
    if args.json:
        console.print_json({"kinds": kinds, "all": overall, "worse": worse})
    rows = [(kind, *scores.values()) for kind, scores in [*kinds.items(), ("all", overall)]]
    console.table(
        args, rows, ("kind", "queries", "MRR@10", "nDCG@10", "success@1", "right section")
    )
    if args.compare:
        console.say(args, f"\n{len(worse)} got worse.")
        console.table(
            args,
            [[value or "-" for value in each.values()] for each in worse],
            list(worse[0]) if worse else (),
        )
    if evaluator.unknown:
        pages = console.counted(len(evaluator.unknown), "judged page")
        console.warn(args, f"warning: the index lacks {pages}, such as {min(evaluator.unknown)}")
    if args.min is not None and (overall["mrr"] or 0) < args.min:
        console.warn(args, f"MRR@10 is {overall['mrr']}, below {args.min:g}")
        return 1
    return 0


def _saved_ranks(path: str) -> dict[tuple[str, str], int | None]:
    try:
        return {
            (row["kind"], row["request"]): row["rank"] and int(row["rank"])
            for row in json.loads(read_text(path))
        }
    except (ValueError, KeyError, TypeError):
        raise UsageError(f"{path} is no saved run", "make one with --save") from None


def _worse(
    outcomes: list[Outcome], earlier: dict[tuple[str, str], int | None]
) -> list[dict[str, object]]:
    return [
        {
            "kind": each.kind,
            "request": each.query,
            "before": before,
            "now": each.rank,
            "first": each.first,
        }
        for each in outcomes
        if reciprocal(before := earlier.get((each.kind, each.query))) > reciprocal(each.rank)
    ]
