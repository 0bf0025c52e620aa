"""Keeps each day's numbers of searches, failures and clicks, so a chart need not read the log."""

import json
import os
import re
from contextlib import suppress
from typing import NamedTuple

from searchkit.layout import IndexFolder
from searchkit.visitors import query_log, web_folder

NAME = "totals.json"
_SEARCH = re.compile(rb"(?m)^\d{1,11}\t")
_FAILURE = re.compile(rb"(?m)^(?:0\t|\d{1,11}\t.*\t%s$)" % query_log.WEAK.encode())
_CLICK = re.compile(rb"(?m)^%s\t.*\t" % query_log.CLICK.encode())


class Totals(NamedTuple):
    searches: int = 0
    failures: int = 0
    clicks: int = 0
    size: int = 0  # of the log, as far as it has been counted
    inode: int = 0


def by_day(folder: IndexFolder, days: list[str]) -> dict[str, Totals]:
    """Return the totals of these days. Only what was logged since the last call is read."""
    path = os.path.join(folder.web, NAME)
    logs = {day: entry.path for day, entry in query_log.files(folder).items()}
    stored = _stored(path)
    known = {day: totals for day, totals in stored.items() if day in logs}
    for day in filter(logs.__contains__, days):
        known[day] = _counted(logs[day], known.get(day, Totals()))
    if known != stored:
        with suppress(OSError), open(path, "w", opener=web_folder.open_shared) as file:
            json.dump(known, file)
    return {day: known.get(day, Totals()) for day in days}


def _stored(path: str) -> dict[str, Totals]:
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
        before.searches + len(_SEARCH.findall(lines)),
        before.failures + len(_FAILURE.findall(lines)),
        before.clicks + len(_CLICK.findall(lines)),
        before.size + len(lines),
        status.st_ino,
    )
