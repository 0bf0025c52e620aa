"""Prints a command's output as text, tables or JSON.

Control characters are blanked out, so that a crawled page cannot send the terminal an escape code.
"""

import io
import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import is_dataclass
from datetime import datetime
from typing import Any

from searchkit.errors import Error, UsageError
from searchkit.logs import iso_time, printable


def prepare_streams() -> None:
    """Keep text in the wrong encoding from raising an error on stdin or stdout."""
    for stream, errors in ((sys.stdin, "replace"), (sys.stdout, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=errors)


def say(args: Namespace, text: str) -> None:
    """Print text for people, unless --quiet or --json was given."""
    if not args.quiet and not getattr(args, "json", False):
        print("\n".join(map(printable, text.split("\n"))))


def warn(args: Namespace, text: object) -> None:
    print(f"{args.command}: {printable(str(text))}", file=sys.stderr)


def warnings(args: Namespace, texts: Iterable[str]) -> None:
    for text in texts:
        warn(args, f"warning: {text}")


def fail(name: str, error: Error, args: Namespace) -> None:
    """Print an error as one line on stderr, and with --json also on stdout."""
    if getattr(args, "json", False):
        print_json(error.to_json())
    print(f"{name}: {printable(str(error))}", file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, default=plain, ensure_ascii=sys.stdout.encoding.lower() != "utf-8"))


def plain(value: Any) -> Any:
    """Convert a time, an error or a dataclass to the form that JSON and tables show."""
    if isinstance(value, datetime):
        return iso_time(value.timestamp())
    if isinstance(value, Error):
        return str(value)
    if is_dataclass(value):
        return {name: plain(member) for name, member in vars(value).items()}
    return value


def table(args: Namespace, rows: Iterable[Sequence[object]], headers: Sequence[str] = ()) -> None:
    from tabulate import tabulate

    cells = [[printable(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    if cells:
        # A title such as 1.10 is text, and must not be printed as 1.1.
        texts = [
            at for at in range(len(cells[0])) if any(isinstance(row[at], str) for row in cells)
        ]
        style = "simple" if headers else "plain"
        say(args, tabulate(cells, headers, style, floatfmt=".3f", disable_numparse=texts))


def print_rows(args: Namespace, rows: Iterable[object], *columns: str) -> int:
    """Print these columns as a table, or with --json each whole row as a line.

    Return the exit status as grep does: 1 if there are no rows.
    """
    cells = []
    count = 0
    for count, row in enumerate(map(plain, rows), 1):  # noqa: B007
        if args.json:
            print_json(row)
        else:
            cells.append([row[column] for column in columns])
    table(args, cells, [column.replace("_", " ") for column in columns])
    return 0 if count else 1


def print_facts(args: Namespace, facts: Mapping[str, Sequence[object]]) -> None:
    """Print each name once, beside its values."""
    rows = [
        (name.replace("_", " ") if not at else "", str(value))
        for name, values in facts.items()
        for at, value in enumerate(values)
    ]
    table(args, rows)


def done(args: Namespace, message: str, **facts: object) -> int:
    """Print the message, or with --json the facts, and return the exit status 0."""
    say(args, message)
    if args.json:
        print_json(facts)
    return 0


def styled(text: str, code: str) -> str:
    """Return the text in the ANSI style `code`, or unchanged where colour is not wanted."""
    wanted = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return f"\x1b[{code}m{text}\x1b[0m" if wanted else text


def ask(prompt: str) -> str:
    """Return a line from stdin, or raise EOFError. The prompt goes to stderr, clear of results."""
    print(prompt, end="", file=sys.stderr, flush=True)
    return input()


def confirm(args: Namespace, question: str) -> bool:
    """Return True if the user answers yes, or gave -w."""
    if args.without_asking:
        return True
    try:
        return ask(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        print(file=sys.stderr)
        raise UsageError(
            "nobody answered, so nothing was changed", "-w does it without asking"
        ) from None


@contextmanager
def progress_bar(args: Namespace) -> Iterator[Callable[[str, int, int], None] | None]:
    """Yield a progress callback that draws a bar, or None if quiet or not on a terminal."""
    if args.quiet or not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # its thread would keep workers from being forked
    with ExitStack() as stack:
        bars: dict[str, Any] = {}

        def show(stage: str, done: int, total: int) -> None:
            if stage not in bars:
                stack.close()
                bar = tqdm(desc=stage, unit=" pages", leave=False, dynamic_ncols=True)
                bars[stage] = stack.enter_context(bar)
            bars[stage].total = max(total, done)
            bars[stage].update(done - bars[stage].n)

        yield show
