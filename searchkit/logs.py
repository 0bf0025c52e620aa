"""Writes the coded logs, and formats times and counts for messages.

A log line is `<code> <level> [<time>] <message> <details>`.
"""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

from searchkit.layout import adopt, make_folder_in

GROUPS = {
    1: "configuration",
    2: "system",
    3: "name resolution",
    4: "download",
    5: "HTTP status",
    6: "site",
    7: "storage",
    8: "internal",
}

# event: (code, level, message). The first digit is the group. Codes never change their meaning.
CODES = {
    "bad_configuration": (1001, "error", "Configuration is wrong"),
    "two_server_sets": (1002, "warning", "Page is in two server sets"),
    "dropped_by_rules": (1004, "warning", "A changed rule removed pages"),
    "started": (2001, "info", "Started"),
    "stopped": (2002, "info", "Stopped"),
    "crashed": (2003, "error", "Crashed"),
    "job_failed": (2004, "error", "Job failed"),
    "unreadable_file": (2005, "error", "File cannot be read"),
    "unknown_host": (3001, "error", "Host name is unknown"),
    "private_address": (3002, "warning", "Host has a private address"),
    "no_connection": (4001, "error", "Connection failed"),
    "timeout": (4002, "error", "Download took too long"),
    "broken_download": (4003, "error", "Download broke off"),
    "tls": (4004, "error", "TLS failed"),
    "too_large": (4005, "warning", "Document is too large"),
    "cut": (4006, "warning", "Document was cut"),
    "host_down": (4007, "error", "Host stopped answering"),
    "unknown_encoding": (4008, "error", "Content-Encoding is unknown"),
    "login_failed": (4009, "error", "Signing in failed"),
    # The code of an HTTP status is 5000 plus the status: 5404, 5503.
    "http_status": (5000, "warning", "HTTP status"),
    "robots": (6001, "info", "Disallowed by robots.txt"),
    "robots_unavailable": (6002, "error", "robots.txt cannot be read"),
    "bad_link": (6003, "warning", "Link is malformed"),
    "bad_redirect": (6004, "warning", "Redirect leads nowhere"),
    "charset": (6005, "warning", "Text does not fit its charset"),
    "unreadable": (6006, "warning", "Document cannot be read"),
    "trap": (6007, "warning", "Endless links were left"),
    "mass_loss": (6008, "error", "Site would lose many pages"),
    "render_failed": (6009, "warning", "Page cannot be rendered"),
    "published": (7001, "info", "Index was published"),
    "index_unavailable": (7002, "error", "Index cannot be read"),
    "storage": (7003, "error", "Storage failed"),
    "internal": (8001, "error", "Internal error"),
}


class Log:
    """A log file. It is opened for each line, so that it can be rotated at any time."""

    def __init__(self, folder: str, name: str) -> None:
        self.path = os.path.join(folder, f"{name}.log")

    def write(self, event: str, details: str = "", status: int = 0) -> bool:
        """Append a line for an event in `CODES`, and return False if that failed.

        It raises no OSError: a full log disk must not stop a crawl or a search.
        """
        with suppress(OSError):
            folder = os.path.dirname(self.path)
            make_folder_in(os.path.dirname(folder), folder)
            with open(self.path, "a", encoding="utf-8") as file:
                adopt(self.path)
                file.write(line(event, details, status))
            return True
        return False

    def write_outcome(
        self, url: str, outcome: str, detail: str, warnings: Iterable[tuple[str, str]]
    ) -> None:
        """Log what came of reading a page, if that is an event, and each warning."""
        if outcome in CODES:
            self.write(outcome, f"{url} {detail}".rstrip())
        for event, details in warnings:
            self.write(event, f"{url} {details}")


def line(event: str, details: str, status: int = 0) -> str:
    """Return the log line for an event. `status` is the HTTP status of an `http_status` event."""
    code, level, message = CODES[event]
    return f"{code + status} {level} [{iso_time(time.time())}] {message} {printable(details)}\n"


def printable(text: str) -> str:
    """Replace control characters with spaces, so that text can forge no log line or escape code."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def iso_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def as_datetime(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)


def meaning_of(code: str) -> str:
    """Return a log code's message, or its group's name, or "" if the text is no code."""
    if not (len(code) == 4 and code.isascii() and code.isdigit()):
        return ""
    if 5100 <= int(code) < 6000:
        return f"HTTP status {code[1:]}"
    known = (message for number, _, message in CODES.values() if number == int(code))
    return next(known, GROUPS.get(int(code[0]), "").capitalize())


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as "1 page" or "1,200 pages"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
