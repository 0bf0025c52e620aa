"""Finds broken links and counts each site's outcomes, and writes both to reports.db."""

import os
from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from urllib.parse import quote

from searchkit import urls
from searchkit.store import crawl_status, links, reports_db, sources
from searchkit.store.database import CrawlDb
from searchkit.store.reasons import PASSING
from searchkit.store.reports_db import BrokenLink, SiteOutcome

MOST_LINKS = 200_000
# These say nothing of the link: the page came, or it was never asked for.
_UNTRIED = {"unreadable", "render_failed", "login_failed", "host_down", "robots_unavailable"}
_BROKEN = (PASSING - _UNTRIED) | {"not_found", "denied", "http_error", "bad_redirect"}
# A host on which so many pages fail for the moment is having an outage.
LEAST_OUTAGE, OUTAGE_SHARE = 3, 0.3
# The other addresses of a page within its folder, such as `/index.html` for `/`.
_SAME_BYTES = """
    SELECT p.url FROM aliases a JOIN pages p ON p.id = a.page JOIN contents c ON c.id = p.content
    JOIN pages kept ON kept.id = a.document JOIN contents k ON k.id = kept.content
    WHERE c.digest = k.digest AND rtrim(p.url, replace(p.url, '/', '')) IN (
        kept.url || '/', rtrim(kept.url, replace(kept.url, '/', ''))
    )
"""


def refresh_reports(db: CrawlDb, anew: bool = False) -> None:
    """Rewrite reports.db. The caller must hold the publish lock.

    With `anew`, every #fragment is checked again.
    """
    with db.writing():
        if anew:
            db.execute("DELETE FROM anchors_checked")
        _check_anchors(db)
    outcomes: Counter[tuple[str, str, int | None]] = Counter()
    indexed = outcomes.copy()
    troubled = []
    for status in crawl_status.statuses(db):
        if status.reason != "out_of_scope":
            key = (status.host, status.reason, status.http_status)
            outcomes[key] += status.pages
            if status.indexed:
                indexed[key] += status.pages
        if status.reason in _BROKEN or status.reason == "redirect":
            troubled.append(status)
    down = _hosts_down(outcomes)
    troubled = [link for link in troubled if not (link.host in down and link.reason in PASSING)]
    found = _first_links(
        db, _broken(db, troubled), _missing_files(db), _dead_anchors(db), _redirected(db, troubled)
    )
    keys = sorted(outcomes, key=repr)
    sites = [SiteOutcome(*key, outcomes[key], indexed[key]) for key in keys]
    reports_db.write(db.folder, found, sites, db.value("SELECT max(checked) FROM pages") or 0)


def _hosts_down(outcomes: Counter[tuple[str, str, int | None]]) -> set[str]:
    failing, asked = Counter[str](), Counter[str]()
    for (host, reason, status), count in outcomes.items():
        if reason in PASSING:
            failing[host] += count
        if reason in PASSING or status is not None:
            asked[host] += count
    return {
        host
        for host, count in failing.items()
        if count >= max(LEAST_OUTAGE, OUTAGE_SHARE * asked[host])
    }


def _first_links(db: CrawlDb, *kinds: Iterator[BrokenLink]) -> list[BrokenLink]:
    """A page that is served under several addresses counts once."""
    copies = {url for (url,) in db.execute(_SAME_BYTES)}
    found = (link for link in chain(*kinds) if link.page not in copies)
    return sorted(islice(found, MOST_LINKS), key=lambda link: (link.page, link.link, link.problem))


def _referrers(db: CrawlDb, page: int) -> list[str]:
    return [url for url, _ in crawl_status.referrers(db, page, MOST_LINKS)]


def _broken(db: CrawlDb, troubled: list[crawl_status.CrawlStatus]) -> Iterator[BrokenLink]:
    for status in troubled:
        end = crawl_status.final_status(db, status.url) or status
        if end.reason in _BROKEN:
            yield from (
                BrokenLink(url, status.url, "broken", end.http_status, end.reason)
                for url in _referrers(db, status.page)
            )


def _redirected(db: CrawlDb, troubled: list[crawl_status.CrawlStatus]) -> Iterator[BrokenLink]:
    for status in troubled:
        end = crawl_status.final_status(db, status.url) or status
        if end.reason not in _BROKEN:
            yield from (
                BrokenLink(url, status.url, "redirect", status.http_status, end.url)
                for url in _referrers(db, status.page)
            )


def _missing_files(db: CrawlDb) -> Iterator[BrokenLink]:
    """Yield the links to files that a folder lacks.

    A folder's links are not followed, so they are checked against the disk.
    """
    folders = [
        source
        for source in sources.stored(db)
        if source.kind == sources.FOLDER and os.path.isdir(source.address)
    ]
    for base in {folder.base for folder in folders}:
        rows = db.execute(
            "SELECT id, url FROM pages WHERE url BETWEEN ?1 AND ?1 || char(127) "
            "AND id NOT IN (SELECT page FROM claims WHERE state != 'refused')",
            [base],
        )
        for page, url in rows.fetchall():
            address = url.partition("?")[0]
            paths = (
                urls.file_of(f.address, f.base, address) for f in folders if url.startswith(f.base)
            )
            if not any(map(os.path.exists, paths)):
                yield from (
                    BrokenLink(referrer, url, "broken", None, "no_file")
                    for referrer in _referrers(db, page)
                )


def _dead_anchors(db: CrawlDb) -> Iterator[BrokenLink]:
    rows = db.execute(
        """
        SELECT p.url, t.url, a.fragment FROM dead_anchors a JOIN contents c ON c.id = a.content
        JOIN pages p ON p.id = c.page AND p.content = c.id
        JOIN pages t ON t.id = a.target AND t.content IS NOT NULL
        """
    )
    for page, target, fragment in rows.fetchall():
        link = f"{target}#{quote(fragment, safe=urls.FRAGMENT_SAFE)}"
        yield BrokenLink(page, link, "anchor", None, "")


def _check_anchors(db: CrawlDb) -> None:
    """Update the table of links whose #fragment is missing from their target.

    A version never changes, so only pages that are new, or newly linked to, need a look.
    """
    new = "content IS NOT NULL AND content NOT IN anchors_checked"
    linked: set[int] = set()
    if db.value("SELECT 1 FROM anchors_checked"):
        for row in db.execute(f"SELECT targets FROM pages JOIN links USING (content) WHERE {new}"):
            linked.update(links.targets_in(row[0]))
        landings = "SELECT document FROM aliases WHERE page IN ?"
        linked.update([row[0] for row in db.among(landings, linked)])
    targets = f"SELECT id FROM pages WHERE {new} UNION SELECT value FROM json_each(?1)"
    db.among(f"DELETE FROM dead_anchors WHERE target IN ({targets})", linked)
    ordered = array("q", (row[0] for row in db.among(targets, linked)))
    for target, found in zip(ordered, links.inverted(db, ordered, of_fragments=True), strict=True):
        if found[0] and (missing := list(_missing_fragments(db, target, *found[:2]))):
            statement = f"INSERT OR IGNORE INTO dead_anchors VALUES ({target}, ?, ?)"
            db.connection.executemany(statement, missing)
    db.execute(f"INSERT INTO anchors_checked SELECT content FROM pages WHERE {new}")


def _missing_fragments(
    db: CrawlDb, target: int, versions: bytes, fragments: str
) -> Iterator[tuple[int, str]]:
    """Yield (version, fragment) for each link to a fragment that `target` lacks."""
    lines = db.value("SELECT ids FROM pages JOIN bodies USING (content) WHERE id = ?", [target])
    if lines is None:  # it is not stored, or is no HTML
        return
    ids, named = set(lines.split("\n")), set(fragments.replace("\t", "\n").split("\n"))
    if missing := {fragment for fragment in named - ids if _needs_an_id(fragment, ids)}:
        for content, of_version in zip(
            links.targets_in(versions), fragments.split("\t"), strict=True
        ):
            yield from (
                (content, fragment) for fragment in missing.intersection(of_version.split("\n"))
            )


def _needs_an_id(fragment: str, ids: set[str]) -> bool:
    """Return False for a fragment that works without an id of exactly that name.

    Those are the top of the page, a script's route, a text fragment, and an id written escaped.
    """
    special = (
        fragment.lower() in ("", "top") or fragment.startswith(("!", "/")) or ":~:" in fragment
    )
    return not special and quote(fragment, safe=urls.FRAGMENT_SAFE) not in ids
