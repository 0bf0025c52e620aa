"""Keeps each day's totals beside the query log, so that a chart need not read the log."""

import json
import os
import re
from contextlib import suppress
from typing import NamedTuple

from searchkit.layout import IndexFolder
from searchkit.visitors import web_folder
from searchkit.visitors.query_log import CLICK, WEAK, files

TOTALS_FILE = "totals.json"
_SEARCH = rb"(?m)^\d{1,11}\t"
_FAILURE = rb"(?m)^(?:0\t|\d{1,11}\t.*\t%s$)" % WEAK.encode()
_CLICK = rb"(?m)^%s\t.*\t" % CLICK.encode()


class Totals(NamedTuple):
    searches: int = 0
    failures: int = 0
    clicks: int = 0
    size: int = 0  # of the log, as far as it has been counted
    inode: int = 0


def daily_totals(folder: IndexFolder, days: list[str]) -> dict[str, Totals]:
    """Return the totals of these days. Only what was logged since the last call is read."""
    path = os.path.join(folder.web, TOTALS_FILE)
    logs = {day: entry.path for day, entry in files(folder).items()}
    stored = _stored_totals(path)
    known = {day: totals for day, totals in stored.items() if day in logs}
    for day in filter(logs.__contains__, days):
        known[day] = _counted(logs[day], known.get(day, Totals()))
    if known != stored:
        with suppress(OSError), open(path, "w", opener=web_folder.open_shared) as file:
            json.dump(known, file)
    return {day: known.get(day, Totals()) for day in days}


def _stored_totals(path: str) -> dict[str, Totals]:
    """The web's user may write anything there. What cannot be used is counted again."""
    with suppress(OSError, ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        with open(path, "rb", opener=web_folder.open_shared) as file:
            rows = json.loads(file.read(1 << 20))
        return {day: Totals(*(abs(int(count)) for count in row)) for day, row in rows.items()}
    return {}


def _counted(path: str, before: Totals) -> Totals:
    with open(path, "rb", opener=web_folder.open_shared) as file:
        status = os.fstat(file.fileno())
        if status.st_ino != before.inode or status.st_size < before.size:
            before = Totals()
        file.seek(before.size)
        lines = file.read()
    lines = lines[: lines.rfind(b"\n") + 1]
    return Totals(
        before.searches + len(re.findall(_SEARCH, lines)),
        before.failures + len(re.findall(_FAILURE, lines)),
        before.clicks + len(re.findall(_CLICK, lines)),
        before.size + len(lines),
        status.st_ino,
    )
