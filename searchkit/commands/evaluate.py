"""Score the ranking against judged queries: MRR@10, nDCG@10 and success@1, by kind.

A row of FILE is a kind, a query and the right pages, separated by tabs. The pages are whole or
relative URLs, separated by spaces. Any one of them counts; a #fragment names the right section,
which one of the first three results should link to,
and ^3 after a page gives it a grade for nDCG.
"""

from argparse import Namespace

from searchkit import Index
from searchkit.commands import console
from searchkit.commands.options import Parser, amount
from searchkit.commands.search import add_ranking_options
from searchkit.logs import counted


def configure(parser: Parser) -> None:
    parser.add_argument("file", metavar="FILE")
    add_ranking_options(parser)
    parser.option("--save RUN", "write each query's result to this file")
    parser.option("--compare RUN", "list the queries that did better in a saved run")
    parser.option("--min X", "exit 1 if MRR@10 over all is below X", type=amount)
    parser.add_json("print the scores as JSON")


def run(index: Index, args: Namespace) -> int:
    found = index.evaluate(
        args.file, mode=args.mode, rank=args.rank, save=args.save, compare=args.compare
    )
    worse = [
        [query.kind, query.query, query.before, query.now, query.first] for query in found.worse
    ]
    if args.json:
        keys = ("kind", "request", "before", "now", "first")
        rows = [dict(zip(keys, query, strict=True)) for query in worse]
        console.print_json({"kinds": found.kinds, "all": found.overall, "worse": rows})
    scores = [*found.kinds.items(), ("all", found.overall)]
    headers = ("kind", "queries", "MRR@10", "nDCG@10", "success@1", "right section")
    console.table(args, [(kind, *vars(score).values()) for kind, score in scores], headers)
    if args.compare:
        console.say(args, f"\n{len(worse)} got worse.")
        cells = [[value or "-" for value in query] for query in worse]
        console.table(args, cells, ("kind", "query", "before", "now", "first"))
    if found.unknown:
        pages = counted(len(found.unknown), "judged page")
        console.warnings(args, [f"the index lacks {pages}, such as {found.unknown[0]}"])
    if args.min is not None and found.overall.mrr < args.min:
        console.warn(args, f"MRR@10 is {found.overall.mrr}, below {args.min:g}")
        return 1
    return 0
