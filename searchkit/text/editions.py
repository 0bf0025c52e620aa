"""Tells the names of a site's editions, such as `2.1` and `latest`, and which is current."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

_CURRENT = ("latest", "stable", "current")
_UNRELEASED = ("dev", "devel", "next", "nightly", "main", "master", "beta", "unstable")
_NUMBERED = r"(?:v|version-?|release-?)?(\d{1,4}(?:\.(?:\d{1,4}|x)){0,3})"
_NUMBERED += r"([-.]?(?:rc|a|b|alpha|beta|dev)[.\d]*)?"


def name_of(word: str) -> str:
    """Return an edition's name without any `v` before it; nothing if the word is none."""
    word = word.lower()
    if word in _CURRENT + _UNRELEASED:
        return word
    numbered = re.fullmatch(_NUMBERED, word) if word[-1:].isdigit() or word[-1:] == "x" else None
    return numbered[1] + (numbered[2] or "") if numbered else ""


def age_of(name: str) -> tuple[int, ...]:
    """Return a key that sorts the current edition first, and those not released yet last."""
    if name in _CURRENT:
        return 0, _CURRENT.index(name)
    numbered = re.fullmatch(_NUMBERED, name)
    if numbered is None:
        return (3,)
    numbers = [-int(number.replace("x", "9999")) for number in numbered[1].split(".")]
    return 2 if numbered[2] else 1, *numbers, *[0] * (4 - len(numbers))


def folders_in(url: str) -> list[tuple[str, str, str]]:
    """Return (before it, the folder, after it) for each folder that may name an edition."""
    path = url.partition("?")[0]
    folders = _folders_of(path[: path.rfind("/") + 1])
    return [(above, folder, url[len(above) + len(folder) :]) for above, folder in folders]


def versions_among(url: str, others: Iterable[str]) -> dict[str, str]:
    """Return those addresses that differ from `url` only in their edition, by its name."""
    own = {(above, below) for above, _, below in folders_in(url)}
    folders = ((other, *parts) for other in others for parts in folders_in(other))
    return {
        name_of(folder): other for other, above, folder, below in folders if (above, below) in own
    }


@lru_cache(256)
def _folders_of(path: str) -> list[tuple[str, str]]:
    parts = path.split("/")
    named = (at for at in range(3, len(parts) - 1) if name_of(parts[at]))
    return [("/".join(parts[:at]) + "/", parts[at]) for at in named]
