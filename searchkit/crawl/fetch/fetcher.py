"""What every fetcher is asked, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass, field

# For a media type: how many bytes to take (0: none), and whether a longer body may be cut.
SizeRule = Callable[[str], tuple[int, bool]]


@dataclass
class Response:
    outcome: str  # "ok", "unchanged" or a key of `reasons.REASONS`
    detail: str = ""
    status: int | None = None
    content_type: str = ""
    body: bytes = b""
    cut: bool = False
    etag: str | None = None
    last_modified: str | None = None
    location: str | None = None
    retry_after: float | None = None
    robots: list[str] = field(default_factory=list)
    canonical: str | None = None
    language: str = ""
