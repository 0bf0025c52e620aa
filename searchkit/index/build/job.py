"""What `publish` asks of a backend."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from searchkit.crawl.db.accepted import AcceptedDocuments
from searchkit.workers import Workers

# Site-wide signals are learned anew once this share of the documents has changed.
REFRESH_SHARE = 0.1

Progress = Callable[[int, int], None]


class Unsound(Exception):
    """What is published has turned out to be no base for changes."""


class Counts(Protocol):
    def counts_by(self, column: str) -> dict[str, int]: ...


@dataclass
class Job:
    accepted: AcceptedDocuments
    workers: Workers
    progress: Progress
    summarise: Callable[[Counts], dict[str, Any]]
