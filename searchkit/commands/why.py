"""Tell why an address is or is not in the index, and which links led to it.

Exits 0 if a search can find the page, and 1 if not. With no URL it lists every address that was
left out, apart from those outside the crawl's scope.
"""

from argparse import Namespace
from collections.abc import Sequence

from searchkit import Explanation, Index
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.store.reasons import TEXTLESS

LONGEST_PATH = 24


def configure(parser: Parser) -> None:
    parser.add_argument("url", nargs="?", metavar="URL")
    parser.add_json()


def run(index: Index, args: Namespace) -> int:
    if args.url is None:
        return console.print_rows(args, index.left_out(), "url", "why")
    explanation = index.why(args.url)
    if args.json:
        console.print_json(console.plain(explanation) | {"why": explanation.why})
    _print(args, explanation)
    return 0 if explanation.indexed else 1


def _print(args: Namespace, found: Explanation) -> None:
    if found.reason == "indexed":
        verdict = f"is in the index ({found.detail})" if found.detail else "is in the index"
    elif found.indexed and found.reason in TEXTLESS:
        verdict = f"is in the index by its title only: {found.why}"
    elif found.indexed:
        verdict = f"is still in the index as it was, though {found.why}"
    else:
        verdict = f"is not in the index: {found.why}"
    console.say(args, f"{found.url} {verdict}.")
    path = found.path
    if len(path) > LONGEST_PATH:
        path = [*path[:12], f"… {len(path) - LONGEST_PATH:,} more …", *path[-12:]]
    facts: dict[str, Sequence[object]] = {
        "cure": [found.cure],
        "found as": [found.found_as],
        "nearest known": [found.nearest],
        "HTTP status": [found.status],
        "checked": [console.plain(found.checked)],
        "failing since": [console.plain(found.failing_since)],
        "readers": found.readers,
        "sources": found.sources,
        "reached by": [f"→ {url}" if at else url for at, url in enumerate(path)],
        "linked from": [] if found.indexed else found.linked_from,
    }
    console.print_facts(args, {name: list(filter(None, values)) for name, values in facts.items()})
