"""What a query must add to find the pages of a publisher that is still at format 1."""

from typing import Any

from searchkit.index.format_1 import document


def feature(language: str, term: str, field: str) -> str:
    """Return the name of a list among a page's rank features; nothing if the format has none."""
    field = "text" if field == "linked" else field
    if field not in document.SLOTS:
        return ""
    return f"{document.key_of(language, term) + document.SLOTS.index(field):x}"


def keyword_query(field: str, values: list[str]) -> dict[str, Any]:
    if field in document.KINDS:
        return {"terms": {"holds.facets": [document.facet(field, value) for value in values]}}
    if field == "words":  # which pages hold a word is not known
        return {"bool": {"must_not": {"exists": {"field": "stemmer"}}}}
    return {"match_none": {}}  # the other fields have not changed
