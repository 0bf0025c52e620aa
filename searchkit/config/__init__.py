"""Reads the configuration files: one grammar, and a module for each file.

`samples/` holds the commented files that a new index starts with. Read `grammar.py` first.
`until_changed`, below, keeps what was read until one of its files changes.
"""

from __future__ import annotations

import os
import time
from contextvars import ContextVar
from functools import wraps
from zlib import crc32

from searchkit.lazy import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import ParamSpec, TypeVar

    Arguments = ParamSpec("Arguments")
    Read = TypeVar("Read")
    Probe = Callable[[str], object]
    Findings = dict[tuple[Probe, str], object]

MOST_KEPT = 64
# Some file systems keep times so coarsely. A file that is younger may change again unnoticed.
SETTLING_SECONDS = 2

_findings: ContextVar[Findings] = ContextVar("findings")


def checksum(settings: str) -> str:
    """Return 64 bits that tell settings apart. `hashlib` would be slow to import."""
    encoded = settings.encode(errors="replace")
    return f"{crc32(encoded)}-{crc32(encoded[::-1])}"


def _stamp(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return os.path.lexists(path)
    is_settled = abs(time.time() - status.st_ctime) > SETTLING_SECONDS
    return (status.st_ino, status.st_ctime_ns, status.st_size) if is_settled else object()


def watch(path: str, probe: Probe = _stamp) -> None:
    """Note that what is being read depends on a file, whether or not that exists."""
    if (findings := _findings.get(None)) is not None:
        findings[probe, path] = probe(path)


def until_changed(read: Callable[Arguments, Read]) -> Callable[Arguments, Read]:
    """Make a reader return the same object, which nobody may change, while its files are."""
    kept: dict[object, tuple[Findings, Read]] = {}

    @wraps(read)
    def read_if_changed(*arguments: Arguments.args, **named: Arguments.kwargs) -> Read:
        known = kept.get(arguments)
        if known and all(probe(path) == found for (probe, path), found in known[0].items()):
            return known[1]
        findings: Findings = {}
        token = _findings.set(findings)
        try:
            result = read(*arguments, **named)
        finally:
            _findings.reset(token)
        if len(kept) >= MOST_KEPT:
            kept.clear()
        kept[arguments] = findings, result
        return result

    return read_if_changed
