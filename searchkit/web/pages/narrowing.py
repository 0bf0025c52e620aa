"""Renders what narrows the results: tabs, chips and facets, with the names of their values."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from searchkit.core.markup import Html
from searchkit.lazy import Any
from searchkit.search.facets import usual_facets
from searchkit.search.options import EVERYTHING
from searchkit.text import fields
from searchkit.text.fields import BUILT_IN_FACETS, CURRENCY, PRICE, plain_number, value_key
from searchkit.text.file_types import short_name
from searchkit.web.rendering import Page
from searchkit.web.visit import Visit

SHOWN_VALUES = 8
MOST_VALUES = 100
_SWITCHES = ("tl", "kw", "ds", "bd", "gr", "partial", "some")


@lru_cache(200)
def kind_of(media_type: str) -> str:
    return short_name(media_type).upper()


def field_label(page: Page, name: str) -> str:
    if f"field_{name}" in page.templates.texts:
        return page.plain(f"field_{name}")
    return fields.label_of(name)


def value_label(page: Page, name: str, value: str | float, currency: str = "") -> str:
    if not isinstance(value, str):
        if name != PRICE:
            return page.number(value, ",.12g")
        from searchkit.text import money

        forms = page.visit.searcher().summary.get("currencies", {})
        sign, decimals = forms.get(currency, (currency, money.USUAL_DECIMALS))
        amount = page.number(value, f",.{money.decimals_of(value, decimals)}f")
        return money.with_sign(amount, sign, page.visit.front_end.language)
    if name == fields.IN_STOCK and value in ("true", "false"):
        return page.plain(f"stock_{value}")
    if name == "lang":
        return page.table("language_names").get(value, value)
    return kind_of(value) if name in ("type", "filetype") else value


def _range_label(page: Page, value: str) -> tuple[str, str] | None:
    """Return the template and the value for a range's chip, if the value is a range."""
    low, dots, high = value.partition("..")
    ends = [plain_number(end.strip()) for end in (low, high) if end]
    labels = [page.number(end, ",.12g") for end in ends if end is not None]
    if not (dots and labels) or None in ends:
        return None
    return "chip_f" if low and high else "chip_least" if low else "chip_most", " – ".join(labels)


def _chips(page: Page, found: dict[str, Any]) -> Iterator[tuple[Html, dict[str, str]]]:
    options = page.visit.options
    for wish in found.get("wishes", ()):
        span = _range_label(page, wish["filter"].partition(":")[2])
        template, value = span or ("sort_down" if wish["sort"].endswith(":desc") else "sort_up", "")
        rest = " ".join(options["q"].replace(wish["text"], "", 1).split()) or EVERYTHING
        yield page.render(template, name=field_label(page, PRICE), value=value), {"q": rest}
    for query in options.all("r"):
        yield page.render("chip_r", value=query), options.without("r", query)
    for chosen in options.all("f"):
        name, _, value = chosen.partition(":")
        if name == fields.SOURCE and _tab_of(page, found):
            continue
        is_number = page.visit.searcher().index.page_fields().get(name)
        span = _range_label(page, value) if is_number else None
        template, value = span or ("chip_f", value_label(page, name, value))
        label = page.render(template, name=field_label(page, name), value=value)
        yield label, options.without("f", chosen)
    for name in filter(options.__getitem__, ("ul", "cat", "lang", "type", "db", "de", *_SWITCHES)):
        yield page.render(f"chip_{name}", value=value_label(page, name, options[name])), {name: ""}
    if options["m"] != "any":
        yield page.render(f"chip_{options['m']}"), {"m": "any"}
    if options["correct"] == "off":
        yield page.render("chip_correct"), {"correct": "on"}


def offer_chips(page: Page, found: dict[str, Any] | None = None) -> None:
    """Show each option in force, with a link that takes it away. `found` is the answer, if any."""
    visit = page.visit
    view = {"view": visit.view} if visit.view == "advanced" else {}
    rows = [
        {"label": label, "link": visit.link(**change, **view)}
        for label, change in _chips(page, found or {})
    ]
    page.choose("chips", rows, Tchip=page.repeat("chip", rows))


def _tab_of(page: Page, found: dict[str, Any]) -> str | None:
    """Return the label of the tab that is open; None if the chosen sources are no one tab's."""
    start = f"{fields.SOURCE}:"
    chosen = [c.removeprefix(start) for c in page.visit.options.all("f") if c.startswith(start)]
    keys = {value_key("", value) for value in chosen or [""]}
    labels = (tab["value"] for tab in found.get("tabs", ()))
    return next((label for label in labels if {value_key("", label)} == keys), None)


def offer_tabs(page: Page, found: dict[str, Any]) -> None:
    if not (found["tabs"] and (found["tabs"][0]["count"] or page.visit.options["f"])):
        return
    visit, current = page.visit, _tab_of(page, found)
    others = [c for c in visit.options.all("f") if not c.startswith(f"{fields.SOURCE}:")]
    query = visit.options["q"] or EVERYTHING
    rows = (
        {
            "label": label or page.render("instant_every"),
            "number": page.number(count),
            "link": visit.link(q=query, f="\n".join(others + own)),
            "selected": "true" if label == current else "false",
        }
        for label, count in (tab.values() for tab in found["tabs"])
        for own in [[f"{fields.SOURCE}:{label}"] if label else []]
    )
    page.choose("tabs", Ttab=page.repeat("tab", rows))


def facet_names(visit: Visit) -> list[str]:
    known = visit.searcher().index.page_fields()
    usual = usual_facets(visit.searcher().index) if known else []
    if CURRENCY in known:
        usual.append(CURRENCY)  # which is shown only if there are several
    named = visit.options.all("facet") or visit.front_end.facets.split() or usual
    return [name for name in named if name in (*known, *BUILT_IN_FACETS)]


def counted_facets(visit: Visit) -> tuple[str, ...]:
    """A number gets a range, and no counts."""
    known = visit.searcher().index.page_fields()
    return tuple(name for name in facet_names(visit) if not known.get(name))


def offer_facets(page: Page, found: dict[str, Any]) -> None:
    counts, parts = found["facets"], []
    for name in facet_names(page.visit):
        if name in counts:
            parts.append(_facet(page, name, counts[name], found["total"]))
        elif found["matches"] > 1 or any(
            choice.startswith(f"{name}:") for choice in page.visit.options.all("f")
        ):
            parts.append(_range(page, name))
    page.choose("facets", any(parts), Tfacet=Html("".join(parts)))


def _facet(page: Page, name: str, values: list[dict[str, Any]], total: int) -> str:
    """A value's link lists what its number says. A second link adds it to those that are chosen."""
    visit, filters = page.visit, page.visit.options.all("f")
    others = [choice for choice in filters if not choice.startswith(f"{name}:")]
    chosen = {
        value_key(*choice.split(":", 1)): choice for choice in filters if choice not in others
    }
    if not chosen and len(values) == 1 and (values[0]["count"] == total or name == CURRENCY):
        return ""
    counts = {value["value"]: value["count"] for value in values}
    counted = {value_key(name, value) for value in counts} if chosen else set()
    counts |= {chosen[key].partition(":")[2]: 0 for key in chosen if key not in counted}
    shown, folded = list[Html](), list[Html]()
    choosing = visit.links_by("f", others)
    opened = {value.rpartition(fields.LEVEL)[0] for value in counts}
    for at, value in _as_a_tree(list(counts)):
        choice, made = f"{name}:{value}", chosen and chosen.get(value_key(name, value))
        if at >= MOST_VALUES and not made:
            continue
        *above, label = value_label(page, name, value).split(fields.LEVEL)
        add = ""
        if chosen and not made:
            add = page.render(
                "facetadd", label=label, link=visit.link(f="\n".join([*filters, choice]))
            )
        row = page.render(
            "facetvalue",
            label=label,
            level=len(above),
            number=page.number(counts[value]),
            link=visit.link(**visit.options.without("f", made)) if made else choosing(choice),
            selected="true" if made else "false",
            Tfacetadd=add,
        )
        (shown if made or above or value in opened or at < SHOWN_VALUES else folded).append(row)
    if not shown:
        return ""
    more = page.render("facetmore", Tfacetvalue=Html("".join(folded))) if folded else ""
    return page.render(
        "facet", label=field_label(page, name), Tfacetvalue=Html("".join(shown)), Tfacetmore=more
    )


def _as_a_tree(values: list[str]) -> list[tuple[int, str]]:
    """Return the values with their places by count, each followed by the levels below it."""
    place_of = {value_key("", value): at for at, value in enumerate(values)}

    def way_to(pair: tuple[int, str]) -> list[int]:
        return [place_of.get(value_key("", path), pair[0]) for path in fields.paths_to(pair[1])]

    if all(value[:1].isdigit() for value in values):  # as sizes are
        return sorted(enumerate(values), key=lambda pair: fields.sort_key(pair[1]))
    is_tree = any(fields.LEVEL in value for value in values)
    return sorted(enumerate(values), key=way_to) if is_tree else list(enumerate(values))


def _range(page: Page, name: str) -> str:
    options = page.visit.options
    of_field = next((choice for choice in options.all("f") if choice.startswith(f"{name}:")), "")
    low, dots, high = of_field.partition(":")[2].partition("..")
    kept = (
        {"name": key, "value": value}
        for key, value in options.changed(**options.without("f", of_field))
    )
    return page.render(
        "range",
        name=name,
        label=field_label(page, name),
        first=low,
        last=high if dots else low,
        Tkept=page.repeat("kept", kept),
    )
