"""Works out each address's crawl status, for `why` and a crawl's closing counts."""

import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any
from urllib.parse import unquote

from searchkit.store import links, reasons
from searchkit.store.database import LIVE_ENTRY, CrawlDb

LONGEST_PATH = 10_000

Row = sqlite3.Row | dict[str, Any]
Entries = Mapping[int, Any]  # frontier entries that are not stored, by page

# A page's best frontier entry is a live one, and among those one that lets it be indexed.
# Of refusals, that of a source which never wanted the page tells least.
_STATUSES = f"""
    SELECT p.id, p.url, p.host, p.outcome, p.detail, p.status, p.checked, p.failing_since,
        k.state, k.role, k.reason AS refusal, k.detail AS rule, k.indexable, k.follow, k.parent,
        k.source, k.round = s.round OR s.unfinished AS current, c.unfit, c.textless,
        a.reason AS folded,
        p.round > (SELECT coalesce(max(round), 0) FROM sources WHERE kind != 'push') AS pushed,
        d.page IS NOT NULL AS indexed, d.content IS p.content AS fresh,
        (SELECT url FROM pages WHERE id = a.document) AS document,
        (SELECT url FROM pages WHERE id = p.target) AS target,
        max(({LIVE_ENTRY}) * (2 + k.indexable) + (k.round = s.round) / 2.0
            + (k.reason != 'out_of_scope') / 4.0) AS best
    FROM pages p {{join}} claims k ON k.page = p.id LEFT JOIN sources s ON s.id = k.source
    LEFT JOIN contents c ON c.id = p.content LEFT JOIN aliases a ON a.page = p.id
    LEFT JOIN documents d ON d.page = p.id
    WHERE {{where}} GROUP BY p.id
"""


@dataclass(frozen=True)
class CrawlStatus:
    """Whether an address is in the index, why, and how a crawl reached it."""

    page: int
    url: str
    host: str
    reason: str  # a key of `reasons.REASONS`
    detail: str
    indexed: bool
    http_status: int | None
    checked: float | None
    failing_since: float | None
    role: str | None
    parent: int | None
    source: int | None
    follow: bool
    was_read: bool
    pages: int = 1  # that it stands for


def _needs_no_entry(row: Row) -> bool:
    """Return True if a table, or a push since the last crawl, found the page not to be indexed."""
    if row["outcome"] in ("row_gone", "not_public"):
        return True
    return bool(row["pushed"] and (row["unfit"] or row["outcome"] not in (None, "ok")))


def _reason(row: Row) -> tuple[str, str]:
    if row["folded"] == "folder_index":
        return "duplicate", row["document"]
    if row["state"] is None or not row["current"]:
        if not _needs_no_entry(row):
            return "unlinked", ""
    elif row["state"] == "refused":
        return row["refusal"], row["rule"]
    if row["outcome"] is None:
        return "waiting", ""
    if row["outcome"] != "ok":
        return row["outcome"], row["target"] if row["outcome"] == "redirect" else row["detail"]
    if row["folded"]:
        return row["folded"], row["document"]
    if row["unfit"] == "empty" and row["textless"] == "script_shell":
        return row["textless"], row["detail"]
    if row["unfit"]:
        return row["unfit"], ""
    if not row["indexable"]:
        return "rule_noindex", row["rule"]
    if row["indexed"]:
        return (row["textless"] or "indexed", row["detail"]) if row["fresh"] else ("changed", "")
    return "waiting", ""


def _status(row: Row, pages: int = 1) -> CrawlStatus:
    reason, detail = _reason(row)
    return CrawlStatus(
        page=row["id"],
        url=row["url"],
        host=row["host"],
        reason=reason,
        detail=detail,
        indexed=bool(row["indexed"]),
        http_status=row["status"],
        checked=row["checked"],
        failing_since=row["failing_since"],
        role=row["role"],
        parent=row["parent"],
        source=row["source"],
        follow=bool(row["follow"]),
        was_read=row["outcome"] == "ok" and row["state"] != "refused",
        pages=pages,
    )


def status_of(db: CrawlDb, url: str, pushed: Entries | None = None) -> CrawlStatus | None:
    row = db.row(_STATUSES.format(join="LEFT JOIN", where="p.url = ?"), [url])
    if row and pushed and (entry := pushed.get(row["id"])):
        is_live = row["current"] and row["state"] != "refused"
        if not (is_live and entry.reason):
            route = {"state": entry.state, "refusal": entry.reason, "rule": entry.detail}
            return _status(dict(row) | route | {"current": True, "indexable": entry.indexable})
    return _status(row) if row else None


def final_status(db: CrawlDb, url: str, pushed: Entries | None = None) -> CrawlStatus | None:
    """Return the crawl status of the page that an address leads to, through any redirects."""
    seen = {url}
    status = status_of(db, url, pushed)
    while status and status.reason == "redirect":
        if status.detail in seen:
            return replace(status, reason="bad_redirect", detail=f"a loop through {status.detail}")
        seen.add(status.detail)
        status = status_of(db, status.detail, pushed) or replace(status, reason="bad_redirect")
    return status


def statuses(db: CrawlDb, source_ids: list[int] | None = None) -> Iterator[CrawlStatus]:
    """Yield the crawl status of each address that has a frontier entry, sitemaps apart.

    One stands for all of a host's pages that are simply indexed, or simply out of scope.
    """
    where = "k.role != 'sitemap'"
    if source_ids is not None:
        where += f" AND k.source IN ({', '.join(map(str, source_ids))})"
    rows = db.execute(
        f"""
        SELECT *, count(*) AS pages FROM ({_STATUSES.format(join="JOIN", where=where)})
        GROUP BY host, status, CASE WHEN NOT current OR folded NOTNULL THEN id
            WHEN refusal = 'out_of_scope' AND NOT "indexed" THEN -1
            WHEN state != 'refused' AND outcome = 'ok' AND indexable AND fresh AND "indexed"
            AND unfit = '' AND textless = '' THEN 0 ELSE id END
        ORDER BY id
        """
    )
    return (_status(row, row["pages"]) for row in rows)


def limited_sitemaps(db: CrawlDb) -> list[sqlite3.Row]:
    """Return (address, host, source, cause) for each sitemap that a limit cut or refused."""
    return db.execute(
        f"""
        SELECT p.url, p.host, k.source,
            iif(p.outcome = 'too_large', 'over MaxSitemapSize', p.detail) AS cause
        FROM claims k JOIN sources s ON s.id = k.source JOIN pages p ON p.id = k.page
        WHERE k.role = 'sitemap' AND {LIVE_ENTRY}
        AND (p.outcome = 'too_large' OR p.exceeded != '')
        """
    ).fetchall()


def idle_parameters(db: CrawlDb, source_ids: list[int]) -> list[str]:
    """Return the query parameters for which these sources' last rounds left addresses out."""
    rows = db.execute(
        "SELECT DISTINCT detail FROM claims k JOIN sources s ON s.id = k.source "
        f"WHERE reason = 'parameter' AND k.round = s.round "
        f"AND s.id IN ({', '.join(map(str, source_ids))})"
    )
    return sorted({unquote(name) for row in rows for name in row[0].split()})


def mostly_textless(db: CrawlDb) -> list[sqlite3.Row]:
    """Return a row for each source that has mostly pages with no text, with the main cause."""
    return db.execute(
        f"""
        SELECT source, kind, address, sum(count * (textless != '')) AS bare, sum(count) AS pages,
            textless AS cause, detail, max(count * (textless != ''))
        FROM (
            SELECT k.source, s.kind, s.address, c.textless, p.detail, count(*) AS count
            FROM claims k JOIN sources s ON s.id = k.source JOIN pages p ON p.id = k.page
            JOIN contents c ON c.id = p.content
            WHERE {LIVE_ENTRY} AND k.indexable AND s.kind NOT IN ('proposal', 'daemon')
            AND (c.unfit = '' OR c.unfit = 'empty' AND c.is_shell) GROUP BY k.source, c.textless
        ) GROUP BY source HAVING 2 * bare > pages
        """
    ).fetchall()


def path_to(db: CrawlDb, status: CrawlStatus) -> list[str]:
    """Return the chain of addresses that leads from a start point to this page."""
    path = [status.url]
    seen = {status.page}
    parent = status.parent
    while parent is not None and parent not in seen and len(path) < LONGEST_PATH:
        seen.add(parent)
        row = db.row(
            "SELECT url, parent FROM pages p LEFT JOIN claims k ON k.page = p.id AND k.source = ? "
            "WHERE p.id = ?",
            [status.source, parent],
        )
        if row is None:
            break
        path.append(row["url"])
        parent = row["parent"]
    return path[::-1]


def referrers(db: CrawlDb, page: int, most: int) -> list[tuple[str, bool]]:
    """Return the pages that link to this one, each with whether its link may be followed."""
    found = (pair for pair in links.leading_to(db, page) if pair[0]["is_latest"])
    others = ((row["url"], link.follow) for row, link in found if row["id"] != page)
    return list(islice(others, most))


def live_sources(db: CrawlDb, page: int) -> list[sqlite3.Row]:
    """Return (kind, address, rule) for each source with a live frontier entry for the page."""
    return db.execute(
        "SELECT s.kind, s.address, k.detail FROM claims k JOIN sources s ON s.id = k.source "
        f"WHERE k.page = ? AND {LIVE_ENTRY}",
        [page],
    ).fetchall()


@dataclass(frozen=True)
class LeftOut:
    """An address that is not in the index, or not in its latest version."""

    url: str
    reason: str
    why: str

    @classmethod
    def of(cls, status: CrawlStatus, remark: str = "") -> "LeftOut":
        return cls(
            status.url, status.reason, reasons.explain(status.reason, status.detail) + remark
        )
