"""Show an index's health, and mend what can be mended.

It publishes a missing or damaged search index anew, erases removed text and old queries from the
disk, and starts a searchd that should run but does not. Exits 1 if a problem remains.
"""

import time
from argparse import Namespace
from datetime import datetime

from searchkit import Health, Index, layout
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.logs import counted


def configure(parser: Parser) -> None:
    parser.add_index_name()
    parser.flag("--quick", help="only read the counts and the configuration; mend nothing")
    parser.flag("--all", help="every index in the data folder")
    parser.add_json("print JSON, one object for each index")


def run(index: Index, args: Namespace) -> int:
    data = args.folder.data
    names = [named.name for named in layout.all_indexes(data)] if args.all else []
    healthy = True
    for number, name in enumerate(names or [index.name]):
        health = Index(data, name).status(quick=args.quick)
        healthy &= health.healthy
        if args.json:
            console.print_json(console.plain(health) | {"healthy": health.healthy})
        if number:
            console.say(args, "")
        console.table(args, _rows(health))
        for problem in health.problems:
            console.warn(args, f"{health.index}: {problem}")
    return 0 if healthy else 1


def _age(moment: datetime | None) -> str:
    if moment is None:
        return "never"
    seconds = max(time.time() - moment.timestamp(), 0)
    units = ((86_400, "day"), (3_600, "hour"), (60, "minute"))
    size, unit = next((unit for unit in units if seconds >= 2 * unit[0]), (1, "second"))
    return f"{counted(int(seconds // size), unit)} ago ({console.plain(moment)})"


def _rows(health: Health) -> list[tuple[str, str]]:
    running = [f"{run.command} (process {run.pid})" for run in health.running.values() if run]
    shared = not any(problem.code == "web_group" for problem in health.problems)
    web = (
        f"the group {health.web_group} {'can' if shared else 'cannot'} read and write what it must"
    )
    if not health.web_group:
        state = "only the index's owner can read it" if health.is_private else "not checked"
        web = f"{state}; `deploy --web-group` names the server's group"
    published = "unknown" if health.problems and not health.published else _age(health.published)
    counts = {
        "documents": health.documents,
        "waiting to be fetched": health.waiting,
        "failing": health.failing,
        "proposals that wait": health.proposals or None,
    }
    return [
        ("index", health.index),
        ("health", counted(len(health.problems), "problem") if health.problems else "good"),
        *((name, f"{count:,}") for name, count in counts.items() if count is not None),
        *(
            (
                "publisher",
                f"{name}{' (this machine)' if name == health.publisher else ''}: {count:,}",
            )
            for name, count in health.publishers.items()
        ),
        ("published", published + ("; paused until the next `index`" if health.paused else "")),
        *([("meaning", health.meaning or "")] if health.meaning else []),
        ("last crawl", _age(health.crawled)),
        *(("held back", hold) for hold in health.held),
        *(("closed", str(closed)) for closed in health.closed),
        ("running", ", ".join(running) or "nothing"),
        ("web server", web),
        *(("mended", repair) for repair in health.repairs),
    ]
