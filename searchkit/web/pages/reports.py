"""Renders the operator's report pages.

Their charts are inline SVG, which the templates draw from the percentages worked out here.
"""

import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any
from urllib.parse import unquote, urlencode

from searchkit.admin import proposals
from searchkit.config.searchd import read_search_config
from searchkit.core.markup import Html
from searchkit.errors import RequestError
from searchkit.logs import iso_time, printable
from searchkit.reports import crawls, export, queries
from searchkit.store.reasons import REASONS
from searchkit.web.access import visible_indexes
from searchkit.web.exchange import Response, json_response
from searchkit.web.rendering import Page
from searchkit.web.visit import Visit

MOST_LINKS = 1_000
MOST_SITES = 200
LIST_LENGTH = 15
PERIODS = (7, 30, 90, 365)


def report_page(visit: Visit) -> Response:
    folders = visible_indexes(visit.request, visit.folder)
    visit.folder, visit.config = folders[0], read_search_config(folders[0])
    fields = visit.request.fields
    data, rows, columns = _report(visit)
    if fields.get("format") == "csv":
        # Without a BOM, Excel takes it for the system's old charset.
        response = Response("\ufeff" + export.as_csv(rows, columns), "text/csv")
        response.headers["Content-Disposition"] = f'attachment; filename="{visit.view}.csv"'
    elif visit.format == "json":
        response = json_response(data)
    else:
        page = Page(visit)
        kept = {
            name: fields[name] for name in ("redirects", "days", "db", "de") if fields.get(name)
        }
        query = urlencode(kept | {"index": visit.folder.name, "format": "csv"})
        page.values |= {
            "index": visit.folder.name,
            "name": visit.view,
            "csv_url": f"{visit.view}.cgi?{query}",
        }
        names = sorted(folder.name for folder in folders)
        waiting = len(proposals.waiting(visit.folder))
        page.choose("waiting", waiting, number=page.number(waiting))
        page.add("reporthead", Toption=page.menu({name: name for name in names}, visit.folder.name))
        crawled = crawls.crawl_time(visit.folder)
        page.choose("crawled", crawled, date=iso_time(crawled)[:16].replace("T", " ") + " UTC")
        _BODIES[visit.view](page, data)
        response = page.response(f"title_{visit.view}")
    response.headers["Cache-Control"] = "no-store"
    return response


def _report(visit: Visit) -> tuple[Any, list[dict[str, Any]], Sequence[str]]:
    """Return the requested report as JSON data, as CSV rows, and the names of the CSV's columns."""
    fields = visit.request.fields
    if visit.view == "sitechk":
        links = list(
            map(asdict, crawls.broken_links(visit.folder, fields.get("redirects") == "on"))
        )
        return links, links, crawls.LINK_COLUMNS
    if visit.view == "servrep":
        sites = list(map(asdict, crawls.sites(visit.folder)))
        return sites, [row for site in sites for row in site["outcomes"]], crawls.SITE_COLUMNS
    days = fields.get("days") or "30"
    if not (days.isdecimal() and len(days) < 16):
        raise RequestError("The option days is a whole number.", code="bad_option")
    start, end = queries.period(int(days), fields.get("db"), fields.get("de"))
    found = queries.query_report(visit.searcher(), start, end, sys.maxsize)
    return found.to_json(), queries.query_rows(found), queries.QUERY_COLUMNS


def _percent(part: float, whole: float) -> str:
    return f"{100 * part / (whole or 1):.2f}"


def _links(page: Page, links: list[dict[str, Any]]) -> None:
    counts = Counter(link["problem"] for link in links)
    pages = []
    for url, of_page in groupby(links[:MOST_LINKS], key=lambda link: link["page"]):
        rows = (
            row
            | {
                "url": printable(unquote(row["link"])),
                "detail": printable(unquote(row["detail"])),
                "status": row["status"] or "",
            }
            for row in of_page
        )
        pages.append(
            {
                "url": url,
                "address": printable(unquote(url.partition("://")[2])),
                "Tsitechk_link": page.repeat("sitechk_link", rows),
            }
        )
    page.choose("truncated", len(links) > MOST_LINKS, number=page.number(MOST_LINKS))
    page.add(
        "sitechk",
        broken=page.number(counts["broken"]),
        anchors=page.number(counts["anchor"]),
        pages=page.number(len({link["page"] for link in links if link["problem"] != "redirect"})),
        redirected=page.visit.request.fields.get("redirects", ""),
        Tsitechk_page=page.repeat("sitechk_page", pages),
    )


def _sites(page: Page, sites: list[dict[str, Any]]) -> None:
    shown = []
    for site in sites[:MOST_SITES]:
        total, passed, bars = sum(site[series] for series in crawls.SERIES), 0, []
        for series in crawls.SERIES:
            bars.append(
                {
                    "series": series,
                    "x": _percent(passed, total),
                    "width": _percent(site[series], total),
                }
            )
            passed += site[series]
        outcomes = (
            {
                "detail": REASONS[row["outcome"]],
                "status": row["status"] or "",
                "pages": page.number(row["pages"]),
            }
            for row in site["outcomes"]
        )
        shown.append(
            {
                "site": site["site"],
                "indexed": page.number(site["documents"]),
                "Tbar": page.repeat("bar", bars),
                "Tservrep_outcome": page.repeat("servrep_outcome", outcomes),
            }
        )
    page.choose("truncated", len(sites) > MOST_SITES, number=MOST_SITES)
    page.add(
        "servrep",
        number=page.number(len(sites)),
        indexed=page.number(sum(site["documents"] for site in sites)),
        broken=page.number(sum(site["failed"] for site in sites)),
        Tservrep_site=page.repeat("servrep_site", shown),
    )


def _list(page: Page, rows: list[dict[str, Any]], series: str) -> Html:
    sizes = [abs(row["count"] - row.get("before", 0)) for row in rows]
    rendered = (
        {
            "text": row["text"],
            "number": page.number(row["count"] - row["before"], "+,")
            if "before" in row
            else page.number(row["count"]),
            "series": series,
            "x": 0,
            "width": _percent(size, max(sizes)),
        }
        for row, size in zip(rows, sizes, strict=True)
    )
    return page.repeat("sestat_row", rendered) if rows else page.render("sestat_none")


def _queries(page: Page, found: Mapping[str, Any]) -> None:
    days, most = found["days"], max(found["days"].values())
    columns = (
        {
            "date": day,
            "number": count,
            "x": _percent(at + 0.1, len(days)),
            "width": _percent(0.8, len(days)),
            "y": _percent(most - count, most),
            "height": _percent(count, most),
        }
        for at, (day, count) in enumerate(days.items())
    )
    series = {
        "requests": "plain",
        "words": "plain",
        "risers": "indexed",
        "fallers": "left_out",
        "not_found": "failed",
        "weak": "left_out",
        "clicked": "indexed",
        "unclicked": "left_out",
    }
    page.choose(
        "shortened", any(len(found[name]) > LIST_LENGTH for name in series), number=LIST_LENGTH
    )
    periods = {str(length): length for length in sorted({*PERIODS, len(days)})}
    page.add(
        "sestat",
        first=found["from"],
        last=found["to"],
        number=page.number(most),
        searches=page.number(found["searches"]),
        before=page.number(found["searches_before"]),
        clicks=page.number(found["clicks"]),
        misses=page.number(found["misses"]),
        Toption=page.menu(periods, str(len(days))),
        Tsestat_day=page.repeat("sestat_day", columns),
        **{
            f"Tsestat_{name}": _list(page, found[name][:LIST_LENGTH], colour)
            for name, colour in series.items()
        },
    )


_BODIES: dict[str, Callable[[Page, Any], None]] = {
    "sitechk": _links,
    "servrep": _sites,
    "sestat": _queries,
}
