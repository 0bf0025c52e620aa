"""Renders the page of search results, and takes the beacon that tells which one was clicked."""

from __future__ import annotations

import time
from urllib.parse import unquote

from searchkit.core.markup import Html, highlighted
from searchkit.errors import RequestError
from searchkit.lazy import Any
from searchkit.logs import printable
from searchkit.search.options import EVERYTHING
from searchkit.search.query.parser import parse
from searchkit.search.query.tree import asks_for_something
from searchkit.text.fields import (
    CURRENCY,
    IMAGE,
    IN_STOCK,
    PRICE,
    SOURCE,
    name_for,
    says_sold_out,
    seconds_in,
)
from searchkit.visitors import query_log
from searchkit.web.exchange import Response, json_response
from searchkit.web.options import NARROWING, encoded
from searchkit.web.pages import forms, narrowing
from searchkit.web.rendering import Page, contained, direction_of
from searchkit.web.template_language import FIELD
from searchkit.web.visit import Visit

MATCH = "sk-match"  # the id of the best match in a cached copy
MOST_FACTS = 8
MOST_STEPS = 4
LONGEST_STEP = 48
LAST_POSITION = 1_000


def results_page(visit: Visit) -> Response:
    began = time.perf_counter()
    found = visit.answer(narrowing.counted_facets(visit))
    options, page = visit.options, Page(visit)
    size, results = int(options["ps"]), found["results"]
    first = (found["page"] - 1) * size + 1
    page.values |= {
        "total": page.number(found["total"]),
        "first": page.number(first),
        "last": page.number(first + len(results) - 1),
        "seconds": page.number(max(time.perf_counter() - began, 0.001), ".3f"),
        "feed_url": visit.link(format="atom", s="date"),
        "commercial": Html(contained(found["commercial"]["html"])) if found["commercial"] else "",
    }
    page.values["click_url"] = f"{visit.program}?view=click" if visit.config.click_log else ""
    page.choose("feedlink")
    page.choose("commercial", found["commercial"])
    _offer_refinements(page, found)
    page.add("searchhead")
    if options["ln"]:
        page.add("linkstop", url=options["ln"], address=readable(options["ln"]))
    if results:
        _navigate(page, found["page"], -(-found["total"] // size))
        if found["total"] == 1 and not (options["gr"] and found["matches"] > 1):
            count = "count_one"
        elif options["gr"]:
            count = "count_sites"
        else:
            count = "count" if found["total"] > size else "count_few"
        page.add("restop", Tcount=page.render(count))
        # One day for all is that of the site's last build.
        days = set(map(_day_of, results))
        are_dated = len(days) > 1 or len(results) == 1 or options["s"].startswith("date")
        copy_link = visit.links_by("ch", page=options["page"])
        for number, result in enumerate(results, first):
            values = _result(page, result, copy_link(result["url"]), are_dated)
            values["number"] = number
            page.parts.append(
                page.templates.render(_template_of(page, result), values, page.values)
            )
        page.add("resbot")
    elif found["total"]:
        page.add("pastend", link=visit.link())
    elif found["with_some_words"]:
        page.add("sortedout")
    elif page.values["Tclearfilters"] and visit.searcher().finds_words(options.for_search()):
        page.add("filteredout")
    else:
        page.add("notfound")
    if options["ln"]:
        return page.response("title_links", address=readable(options["ln"]))
    is_browsing = options["q"] in ("", EVERYTHING)
    return page.response(
        "title_results", q=page.render("instant_all") if is_browsing else options["q"]
    )


def as_data(visit: Visit, root: str, values: dict[str, Any]) -> Response:
    """Return values as JSON if the visitor asked for that, or else as XML in the element `root`."""
    if visit.format == "json":
        return json_response(values)
    from searchkit.web.pages import feeds

    return feeds.record(root, values)


def click(visit: Visit) -> Response:
    """Log a click, which holds nothing about the visitor.

    The answer is the same whether it counts or not, so it tells nothing of closed pages.
    """
    if visit.request.method != "POST":
        raise RequestError("A click is sent by POST.", code="bad_method", status=405)
    fields, config, query = visit.request.fields, visit.config, visit.options["q"]
    position = fields.get("position", "")
    is_placed = position.isdecimal() and len(position) < 5 and 0 < int(position) <= LAST_POSITION
    is_wanted = config.click_log and is_placed and 0 < len(query) <= config.max_query_length
    if is_wanted and (url := visit.searcher().could_show(query, fields.get("url", ""))):
        query_log.note_click(visit.folder, query, url, int(position), config.query_log_days)
    return Response("", "text/plain", 204)


def _offer_refinements(page: Page, found: dict[str, Any]) -> None:
    visit, options = page.visit, page.visit.options
    searcher = visit.searcher()
    shown = forms.offer_filters(page, searcher, found["preferred_language"])
    is_wished = any(wish["sort"] for wish in found["wishes"])  # then its chip names the order
    has_menu = forms.offer_sorts(page) and not is_wished
    page.choose("sortmenu", has_menu)
    page.choose("filters", shown or has_menu)
    page.choose("excluded", found["excluded"], value=", ".join(found["excluded"]))
    if more := found["with_some_words"]:
        page.choose("somewords", more=page.number(more), link=visit.link(some="on"))
    narrowing.offer_chips(page, found)
    narrowing.offer_tabs(page, found)
    narrowing.offer_facets(page, found)
    searched = found["suggestion"] if found["has_suggested"] else options["q"]
    # Apply sends the query again, which must not then narrow itself by its correction.
    earlier = searched if not options["r"] else options["q"]
    can_narrow = bool(options["r"] or (earlier not in ("", EVERYTHING) and found["total"] > 1))
    controls = {"q": True, "s": has_menu, "in": can_narrow}
    forms.carry(page, [*shown, *filter(controls.get, controls)])
    page.choose("within", can_narrow, earlier=earlier)
    page.offer("withinnote", options["r"], q=_standalone_query(visit, searched), r="")
    narrowed = any(map(options.values.get, NARROWING))
    page.offer("clearfilters", narrowed, **dict.fromkeys(NARROWING, ""))
    page.offer("widen", options["m"] != "any", m="any")
    page.offer("bydate", options["s"] != "date" and found["total"] > 1 and not has_menu, s="date")
    page.offer("byrate", options["s"] != "rate" and not has_menu, s="rate")
    several_sites = not options["ul"] and searcher.index.has_several_hosts()
    page.offer("group", several_sites and not options["gr"], gr="on")
    page.offer("ungroup", options["gr"], gr="")
    if suggestion := found["suggestion"]:
        name = "alsosearched" if found["has_suggested"] else "suggestion"
        if found["corrected"]:
            name = "corrected"
        page.values["typed_url"] = visit.link(correct="off")
        page.choose(name, suggestion=suggestion, link=visit.link(q=suggestion))
        page.values["Tsuggestion"] = page.values["Talsosearched"] or page.values["Tsuggestion"]


def _navigate(page: Page, current: int, last: int) -> None:
    """Add the links to the other pages of results."""
    first, later = page.visit.link(), page.visit.links_by("page")

    def link(number: int) -> str:
        return later(str(number)) if number > 1 else first

    length = page.visit.front_end.navigator_length
    start = max(min(current - length // 2, last - length + 1), 1)
    numbers = range(start, min(start + length, last + 1))
    steps = (
        page.render("navcurrent" if n == current else "navpage", number=n, link=link(n))
        for n in numbers
    )
    page.values["Tnavpage"] = Html("".join(steps))
    page.choose("navprev", current > 1, link=link(current - 1))
    page.choose("navnext", current < last, link=link(current + 1))
    for name in ("navtop", "navigator"):
        page.choose(name, last > 1)


def _day_of(result: dict[str, Any]) -> str:
    """An event shows when it is, and not when its page was changed."""
    if "starts" in result["fields"] and seconds_in(start := str(result["fields"]["starts"][0])):
        return start[:10]
    return (result["modified"] or "")[:10]


def _template_of(page: Page, result: dict[str, Any]) -> str:
    """The operator may give the results of one label a template of their own, as `res0_people`."""
    if not (page.templates.origins and SOURCE in result["fields"]):
        return "res0"
    wanted = f"res0_{name_for(str(result['fields'][SOURCE][0]))}"
    return next((name for name in page.templates.origins if name_for(name) == wanted), "res0")


def _result(
    page: Page, result: dict[str, Any], cached_url: str, is_dated: bool
) -> dict[str, object]:
    """Return the template variables of one result."""
    visit, url, section = page.visit, result["url"], result["section"]
    # A browser opens no file from a web page, so such a result leads to its cached copy.
    href = f"{cached_url}#{MATCH}"
    if url.startswith(("http://", "https://")) or not result["cached"]:
        href = section["url"] if section else url
    highlights = result["marks"]
    values: dict[str, object] = {
        "url": url,
        "href": href,
        "address": readable(url),
        "title": highlighted(result["title"], highlights["title"]),
        "plain_title": result["title"],
        "title_dir": direction_of(result["title"]),
        "excerpt_dir": direction_of(result["snippet"]),
        "image_url": next(iter(result["fields"].get("image", ())), ""),
        "Tfields": _facts_of(page, result["fields"]),
        "excerpt": highlighted(result["snippet"], highlights["snippet"]),
        "score": f"{result['score']:.3f}",
        "size": _size_text(page, result["size"]),
        "date": _day_of(result),
        "language": result["language"] or "",
        "kind": narrowing.kind_of(result["type"]),
        "section_url": href if section else "",
        "section_title": highlighted(section["title"], highlights["section"]) if section else "",
        "more": page.number(result["more_from_site"]),
        "cached_url": f"{cached_url}#{MATCH}",
        "price": _price_of(page, result["fields"]),
        "Ttranslation": _translations(page, result["translations"]),
        "Tversion": _versions(page, result["versions"]) if result["versions"] else "",
        "links_url": f"{visit.program}?ln={encoded(url)}",
        "link": visit.link(ul="/".join(url.split("/")[:3]) + "/", gr="")
        if result["more_from_site"]
        else "",
    }
    for name, own in result["fields"].items() if page.templates.origins else ():
        labels = (narrowing.value_label(page, name, value) for value in own)
        values[FIELD + name.replace("-", "_")] = ", ".join(labels)
    page.pictures += result["fields"].get("image", [])[:1]
    is_html = values["kind"] in ("HTML", "RECORD")
    chosen = {
        "section": section,
        "thumbnail": values["image_url"],
        "pinned": result["pinned"],
        "date": values["date"] and is_dated,
        "price": values["price"],
        "translations": result["translations"],
        "versions": result["versions"],
        "soldout": IN_STOCK in result["fields"]
        and says_sold_out(str(result["fields"][IN_STOCK][0])),
        "kind": True,
        "filekind": not is_html,
        "cached": result["cached"] and is_html,
        "textversion": result["cached"] and not is_html,
        "moreurls": result["more_from_site"],
        "backlinks": result["size"],
    }
    render, shared = page.templates.render, page.values
    values |= {"T" + name: render(name, values, shared) for name in chosen if chosen[name]}
    return values


def _translations(page: Page, translations: list[dict[str, str]]) -> Html:
    if not translations:
        return Html()
    names = page.table("language_names")
    rows = (
        {
            "language": other["lang"],
            "label": names.get(other["lang"])
            or f"{names.get(code, code)} {region.upper()}".strip(),
            "link": _link_to(page, other["url"]),
        }
        for other in translations
        for code, _, region in [other["lang"].partition("-")]
    )
    return page.repeat("translation", rows)


def _versions(page: Page, versions: list[dict[str, str]]) -> Html:
    rows = ({"label": other["version"], "link": _link_to(page, other["url"])} for other in versions)
    return page.repeat("version", rows)


def _link_to(page: Page, url: str) -> str:
    return url if url.startswith("http") else page.visit.link(ch=url)


def _price_of(page: Page, fields: dict[str, list[str | float]]) -> str:
    """Return a result's price, or the range of its prices."""
    if PRICE not in fields:
        return ""
    prices, currency = sorted(fields[PRICE]), str(fields.get(CURRENCY, [""])[0])
    ends = dict.fromkeys(prices[:1] + prices[-1:])
    return " – ".join(narrowing.value_label(page, PRICE, price, currency) for price in ends)


def _facts_of(page: Page, fields: dict[str, list[str | float]]) -> Html:
    """Return the line that shows a result's other fields."""
    shown = [fact for fact in fields.items() if fact[0] not in (IMAGE, PRICE, CURRENCY)]
    rows = [
        {
            "name": narrowing.field_label(page, name),
            "value": ", ".join(narrowing.value_label(page, name, value) for value in values[:4]),
        }
        for name, values in shown[:MOST_FACTS]
    ]
    return page.render("fields", Tfield=page.repeat("field", rows)) if rows else Html()


def readable(url: str) -> str:
    """Return a URL as breadcrumbs: example.org › docs › page.html.

    Of a local file's path, only the last two steps are shown.
    """
    host, _, path = url.partition("://")[2].partition("/") if "://" in url else (url, "", "")
    path, separator, query_string = path.partition("?")
    steps = list(filter(None, path.split("/")))
    if "%" in path or not path.isprintable():
        steps = [printable(unquote(step)) for step in steps]
    if not host:
        steps = steps[-2:]
    elif len(steps) > MOST_STEPS:
        steps = [steps[0], "…", *steps[2 - MOST_STEPS :]]
    steps = [*filter(None, [host]), *steps]
    if steps and separator:
        steps[-1] += separator + printable(unquote(query_string))
    return " › ".join(
        [step if len(step) <= LONGEST_STEP else step[:LONGEST_STEP] + "…" for step in steps]
    )


def _size_text(page: Page, size: int) -> Html:
    if size >= 1_000_000:
        return page.render("megabytes", number=page.number(size / 1e6, ".1f"))
    return page.render("kilobytes", number=max(round(size / 1e3), 1))


def _standalone_query(visit: Visit, query: str) -> str:
    """Return the query to use outside a search within results.

    A query that only forbids cannot stand alone, so the one that it narrows takes its place.
    """
    earlier = "".join(visit.options.all("r")[:1])
    clause = earlier and parse(query, visit.options["m"], visit.config, narrows=True)
    return earlier if clause and not asks_for_something(clause) else query
