"""What a search is asked, and what it answers. The JSON here is a contract: keys are only added."""

from __future__ import annotations

from searchkit.index.documents import DocumentHeader
from searchkit.logs import iso_time
from searchkit.search.params import SearchParams
from searchkit.search.score.tuned import Scored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Hit:
    def __init__(self, header: DocumentHeader, scored: Scored) -> None:
        self.header = header
        self.scored = scored
        self.snippet = ""
        self.title_highlights: list[tuple[int, int]] = []
        self.snippet_highlights: list[tuple[int, int]] = []
        self.section_title = ""
        self.section_url = ""
        self.section_highlights: list[tuple[int, int]] = []
        self.pinned = False
        self.more_from_site = 0
        self.archived = True

    def as_json(self, explain: bool = False) -> dict[str, Any]:
        header = self.header
        section = {"title": self.section_title, "url": self.section_url}
        found = {
            "url": header.url,
            "title": header.title,
            "snippet": self.snippet,
            "score": round(self.scored.score, 6),
            "size": header.size,
            "modified": None if header.modified is None else iso_time(header.modified),
            "type": header.type,
            "language": header.language or None,
            "marks": {
                "title": self.title_highlights,
                "snippet": self.snippet_highlights,
                "section": self.section_highlights,
            },
            "pinned": self.pinned,
            "more_from_site": self.more_from_site,
            "section": section if self.section_url else None,
            "cached": self.archived,
        }
        if explain:
            found["explain"] = {name: round(part, 6) for name, part in self.scored.parts.items()}
        return found


class Answer:
    def __init__(self, params: SearchParams) -> None:
        self.params = params
        self.total = 0  # what can be paged through: sites, when grouped
        self.matches = 0
        self.hits: list[Hit] = []
        self.suggestion: str | None = None
        self.corrected = False

    def as_json(self, commercial: str | None = None, explain: bool = False) -> dict[str, Any]:
        return {
            "query": self.params.query,
            "total": self.total,
            "matches": self.matches,
            "page": self.params.page,
            "suggestion": self.suggestion,
            "corrected": self.corrected,
            "results": [hit.as_json(explain) for hit in self.hits],
            "commercial": None if commercial is None else {"html": commercial},
        }


def error_json(code: str, message: str) -> dict[str, Any]:
    return {"error": {"code": code, "message": message}}
