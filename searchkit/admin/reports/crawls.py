"""The reports on a crawl: broken links, and outcomes by site."""

from typing import Any

from searchkit.crawl import reports_db
from searchkit.crawl.reasons import PASSING, REASONS
from searchkit.layout import IndexFolder

LINK_COLUMNS = ("page", "link", "problem", "status", "detail")
SITE_COLUMNS = ("site", "outcome", "status", "pages", "indexed")
SERIES = ("indexed", "left_out", "failed")
_FAILED = PASSING | {"not_found", "denied", "http_error", "bad_redirect", "too_large"}


def broken_links(folder: IndexFolder, redirects: bool) -> list[dict[str, Any]]:
    rows = reports_db.links(folder, redirects)
    for row in rows:
        if row["problem"] != "redirect":
            row["detail"] = REASONS.get(row["detail"], "the page has no such anchor")
    return rows


def sites(folder: IndexFolder) -> list[dict[str, Any]]:
    """Each site with its totals and its outcomes, the largest first."""
    found: dict[str, dict[str, Any]] = {}
    for row in reports_db.sites(folder):
        name = row["site"] = row["site"] or "(files)"
        site = found.setdefault(
            name, {"site": name, "documents": 0, **dict.fromkeys(SERIES, 0), "outcomes": []}
        )
        series = (
            "indexed"
            if row["outcome"] == "indexed"
            else "failed"
            if row["outcome"] in _FAILED
            else "left_out"
        )
        site["documents"] += row["indexed"]
        site[series] += row["pages"]
        site["outcomes"].append(row)
    return sorted(found.values(), key=lambda site: -site["documents"])
