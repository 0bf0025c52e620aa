"""Split a log into one file for each code.

They are named LOG.4002, LOG.5404 and so on. Lines with no code go to LOG.other.
"""

import os
from argparse import Namespace
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from searchkit import Index, logs
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.layout import adopt, make_folder_in


def configure(parser: Parser) -> None:
    parser.add_argument("log", metavar="LOG")
    parser.option("--out DIR", "where to write (default: beside LOG)")
    parser.add_json()


def run(index: Index, args: Namespace) -> int:
    log = Path(args.log)
    parts = _split(log, Path(args.out or log.parent))
    return console.print_rows(args, parts, "code", "lines", "meaning", "file")


def _split(log: Path, folder: Path) -> list[dict[str, object]]:
    """Write the files into `folder`, and return a row for each.

    What root makes goes to the owner of the folder around it, wherever that is: a log is named by
    its path, so its data folder is not known.
    """
    counts: Counter[str] = Counter()
    parts: dict[str, BinaryIO] = {}
    with log.open("rb") as lines, ExitStack() as stack:
        make_folder_in("", os.path.abspath(folder))
        for line in filter(bytes.strip, lines):
            line = line.removeprefix(b"\xef\xbb\xbf").strip()
            code = line[:5].decode(errors="replace").rstrip()
            code = code if logs.meaning_of(code) else "other"
            if code not in parts:
                parts[code] = stack.enter_context((folder / f"{log.name}.{code}").open("wb"))
                adopt(os.path.abspath(parts[code].name))
            parts[code].write(line + b"\n")
            counts[code] += 1
    return [
        {"code": code, "lines": count, "meaning": logs.meaning_of(code), "file": parts[code].name}
        for code, count in sorted(counts.items())
    ]
