"""What commands print. Text from pages can carry no escape code to the terminal."""

import io
import json
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from searchkit.errors import Error, UsageError
from searchkit.logs import printable
from searchkit.search.results import error_json


def prepare_streams() -> None:
    for stream, errors in ((sys.stdin, "replace"), (sys.stdout, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=errors)


def say(args: Namespace, text: str) -> None:
    if not args.quiet and not getattr(args, "json", False):
        print("\n".join(map(printable, text.split("\n"))))


def warn(args: Namespace, text: object) -> None:
    print(f"{args.command}: {printable(str(text))}", file=sys.stderr)


def fail(name: str, error: Error, args: Namespace) -> None:
    if getattr(args, "json", False):
        print_json(error_json(error.code, str(error)))
    print(f"{name}: {printable(str(error))}", file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=sys.stdout.encoding.lower() != "utf-8"))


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


def print_rows(args: Namespace, rows: Iterable[Mapping[str, object]], *columns: str) -> int:
    """A table of these columns, or every key as JSON lines. Gives grep's exit status."""
    cells = []
    count = 0
    for count, row in enumerate(rows, 1):  # noqa: B007
        if args.json:
            print_json(row)
        else:
            cells.append([row[column] for column in columns])
    table(args, cells, [column.replace("_", " ") for column in columns])
    return 0 if count else 1


def done(args: Namespace, message: str, **facts: object) -> int:
    """Tells what was done, in words or as JSON."""
    say(args, message)
    if args.json:
        print_json(facts)
    return 0


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def styled(text: str, code: str) -> str:
    wanted = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return f"\x1b[{code}m{text}\x1b[0m" if wanted else text


def confirm(args: Namespace, question: str) -> bool:
    if args.without_asking:
        return True
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        print()
        raise UsageError(
            "nobody answered, so nothing was changed", "-w does it without asking"
        ) from None


@contextmanager
def progress_bar(args: Namespace, label: str) -> Iterator[Callable[[int, int], None]]:
    """Shown on a terminal only."""
    if args.quiet or not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # its thread would keep workers from being forked
    with tqdm(desc=label, unit=" pages", leave=False, dynamic_ncols=True) as bar:

        def show(done: int, total: int) -> None:
            bar.total = max(total, done)
            bar.update(done - bar.n)

        yield show


@contextmanager
def stop_requests() -> Iterator[Callable[[], bool]]:
    """Within this, Ctrl-C and SIGTERM only set a flag, so that no update is cut in two."""
    received: list[int] = []
    signals = (signal.SIGINT, signal.SIGTERM)
    before = [signal.signal(each, lambda number, _: received.append(number)) for each in signals]
    try:
        yield lambda: bool(received)
    finally:
        for each, handler in zip(signals, before, strict=True):
            signal.signal(each, handler)


@contextmanager
def cleaning_up_when_stopped() -> Iterator[None]:
    """Within this, SIGTERM and SIGHUP unwind the stack, as Ctrl-C does, before they end us."""
    received: list[int] = []

    def unwind(number: int, _: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    signals = [s for s in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(s) == signal.SIG_DFL]
    try:
        for each in signals:
            signal.signal(each, unwind)
        yield
    finally:
        for each in signals:
            signal.signal(each, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
