"""Keeps the query log: a file a day, a line a search or a click, and nothing about who asked.

Appending takes no lock, where a database would make searches wait for each other.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from datetime import date

from searchkit.layout import IndexFolder
from searchkit.logs import iso_time, printable
from searchkit.visitors import web_folder

NAME = web_folder.QUERY_LOG
DAY = 86_400
LONGEST_QUERY = 200
LARGEST_DAY = 64 << 20
CLICK, MENDED = "click", "mended"  # in the place of a number of matches
# After a query: its best result lacks a word; or its filters left nothing to click.
WEAK, FILTERED = "weak", "filtered"
CONTAINS = "contains"


def day_of(seconds: float) -> str:
    """Return the day in UTC, as YYYY-MM-DD."""
    return iso_time(seconds)[:10]


def _line(text: str) -> str:
    return " ".join(printable(text[:LONGEST_QUERY]).split())


def note(folder: IndexFolder, query: str, found: int, keep_days: int, remark: str = "") -> None:
    """Append a query and its number of matches. A `remark` is WEAK or FILTERED."""
    _append(folder, [str(found), _line(query), *filter(None, [remark])], keep_days, LARGEST_DAY)


def note_mending(folder: IndexFolder, query: str, contains: bool, url: str, keep_days: int) -> None:
    """Mark the moment of a pin, or with no `url` a synonym, since no line has a time of day."""
    if files(folder):
        cells = [MENDED, _line(query), CONTAINS if contains else "", url]
        _append(folder, cells, keep_days, 2 * LARGEST_DAY)


def note_click(folder: IndexFolder, query: str, url: str, position: int, keep_days: int) -> None:
    """Clicks stop at half of a day's room, so that they cannot crowd out the queries."""
    _append(folder, [CLICK, _line(query), url, str(position)], keep_days, LARGEST_DAY // 2)


def _append(folder: IndexFolder, cells: list[str], keep_days: int, most: int) -> None:
    """A failure to write is ignored."""
    if not keep_days:
        return
    try:
        path = os.path.join(web_folder.part(folder, NAME), day_of(time.time()) + ".log")
        with open(path, "ab", 0, opener=web_folder.open_shared) as file:
            size = file.tell()
            if size < most:
                file.write("\t".join(cells).encode(errors="replace") + b"\n")
        if not size:
            expire(folder, keep_days)
    except OSError:
        pass


def expire(folder: IndexFolder, keep_days: int, trusts_clock: bool = False) -> None:
    """Delete the logs that are older than `keep_days`.

    The clock may have jumped ahead. Unless it is trusted, age is counted from the newest log that
    is at least a few days old, plus those few days. A jump thus deletes nothing until there have
    been logs under the new date for that long.
    """
    logs = {entry.name: entry.path for entry in web_folder.files_in(folder, NAME)}
    grace_days = 0 if trusts_clock else max(keep_days // 30, 1)
    cutoff = day_of(time.time() - grace_days * DAY) + ".log"
    newest = max((name for name in logs if name <= cutoff and _date_of(name)), default="")
    reference = _date_of(cutoff if trusts_clock else newest)
    for name, path in logs.items():
        day = _date_of(name)
        if not keep_days or (
            day and reference and (reference - day).days + grace_days >= keep_days
        ):
            web_folder.discard(path)


def keep_time(folder: IndexFolder, keep_days: int) -> None:
    """Expire logs, and start today's though nobody searches, so that a dormant site's age too."""
    if keep_days and web_folder.files_in(folder, NAME):
        today = os.path.join(web_folder.part(folder, NAME), day_of(time.time()) + ".log")
        open(today, "ab", opener=web_folder.open_shared).close()
    expire(folder, keep_days)


def _date_of(name: str) -> date | None:
    try:
        return date.fromisoformat(name.removesuffix(".log"))
    except ValueError:
        return None


def files(folder: IndexFolder) -> dict[str, os.DirEntry[str]]:
    """Return the logs by their days, the oldest first."""
    entries = sorted(web_folder.files_in(folder, NAME), key=lambda entry: entry.name)
    return {entry.name.removesuffix(".log"): entry for entry in entries if _date_of(entry.name)}


def lines(folder: IndexFolder, first_day: str, last_day: str) -> Iterator[str]:
    """Yield the lines of these days in their order. Their cells are those that were noted."""
    for day, entry in files(folder).items():
        if first_day <= day <= last_day:
            with open(
                entry.path, encoding="utf-8", errors="replace", opener=web_folder.open_shared
            ) as file:
                yield from file
