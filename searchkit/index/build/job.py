"""Defines what `publish` hands to a backend's writer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from searchkit.crawl.db.accepted import AcceptedDocuments
from searchkit.workers import Workers

# Site-wide signals are learned anew once this share of the documents has changed.
REFRESH_SHARE = 0.1

Progress = Callable[[int, int], None]


class Unsound(Exception):
    """The published index proved damaged or incomplete, so it has to be rebuilt."""


class Counts(Protocol):
    """Counts the written documents by language, type or host."""

    def counts_by(self, column: str) -> dict[str, int]: ...


@dataclass
class Job:
    """The documents to publish, the worker pool, and callbacks for progress and the summary."""

    accepted: AcceptedDocuments
    workers: Workers
    progress: Progress
    summarise: Callable[[Counts], dict[str, Any]]
