"""Split a log into one file for each code.

They are named LOG.4002, LOG.5404 and so on. Lines with no code go to LOG.other.
"""

from argparse import Namespace
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from searchkit import logs
from searchkit.commands import console
from searchkit.commands.options import Parser


def configure(parser: Parser) -> None:
    parser.add_argument("log", metavar="LOG")
    parser.add_argument("--out", metavar="DIR", help="where to write (default: beside LOG)")
    parser.add_json()


def run(args: Namespace) -> int:
    log = Path(args.log)
    folder = Path(args.out or log.parent)
    counts: Counter[str] = Counter()
    parts: dict[str, BinaryIO] = {}
    with log.open("rb") as lines, ExitStack() as stack:
        folder.mkdir(parents=True, exist_ok=True)
        for line in filter(bytes.strip, lines):
            line = line.removeprefix(b"\xef\xbb\xbf").strip()
            code = line[:5].decode(errors="replace").rstrip()
            code = code if logs.meaning_of(code) else "other"
            if code not in parts:
                parts[code] = stack.enter_context((folder / f"{log.name}.{code}").open("wb"))
            parts[code].write(line + b"\n")
            counts[code] += 1
    rows = (
        {
            "code": code,
            "lines": counts[code],
            "meaning": logs.meaning_of(code),
            "file": parts[code].name,
        }
        for code in sorted(counts)
    )
    return console.print_rows(args, rows, "code", "lines", "meaning", "file")
