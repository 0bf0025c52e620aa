"""Splits a log into one file for each code."""

import os
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from searchkit import logs
from searchkit.layout import adopt, make_folder_in


@dataclass(frozen=True)
class LogPart:
    """The file that holds a log's lines of one code."""

    code: str
    lines: int
    meaning: str
    file: str


def split_log(log: Path, folder: Path) -> list[LogPart]:
    """Write the files into `folder`, and return them. Lines with no code go to `LOG.other`.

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
        LogPart(code, counts[code], logs.meaning_of(code), parts[code].name)
        for code in sorted(counts)
    ]
