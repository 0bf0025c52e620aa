"""Renders the controls of a search: its forms, menus, chips and facets, and the help page."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache

from searchkit.config.categories import read_categories
from searchkit.core.markup import Html
from searchkit.lazy import Any
from searchkit.search.options import EVERYTHING
from searchkit.search.searcher import Searcher
from searchkit.text.fields import CURRENCY, PRICE, is_identifier, plain_number, value_key
from searchkit.text.file_types import short_name
from searchkit.text.languages import language_code
from searchkit.web.exchange import Response
from searchkit.web.options import BROWSING, PREFERENCES
from searchkit.web.rendering import Page
from searchkit.web.visit import Visit

PAGE_SIZES = (10, 20, 50, 100)
MOST_FACETS = 5
SHOWN_VALUES = 8
MOST_VALUES = 100
_SWITCHES = ("tl", "kw", "ds", "bd", "gr", "partial", "some")


def home(visit: Visit) -> Response:
    page = Page(visit)
    offer_filters(page, visit.searcher())
    carry(page, ["q"])
    offer_chips(page)
    page.choose("focus")
    page.choose("browse", facet_names(visit), link=visit.link(q=EVERYTHING))
    page.add("home")
    return page.response("title")


def advanced(visit: Visit) -> Response:
    page = Page(visit)
    shown = offer_filters(page, visit.searcher())
    carry(page, ["q", "ul", "db", "de", *PREFERENCES, *shown])
    offer_chips(page)
    offer_sorts(page)
    sizes = [(str(size), str(size)) for size in PAGE_SIZES if size <= visit.config.max_page_size]
    page.add("advanced", Toption=_options(page, "ps", sizes))
    return page.response("title_advanced")


def help_page(visit: Visit) -> Response:
    page = Page(visit)
    carry(page, ["q"])
    page.add("help")
    return page.response("title_help")


@lru_cache(200)
def kind_of(media_type: str) -> str:
    return short_name(media_type).upper()


def field_label(page: Page, name: str) -> str:
    if f"field_{name}" in page.templates.texts:
        return page.plain(f"field_{name}")
    return name.replace("_", " ").capitalize()


def value_label(page: Page, name: str, value: str | float, currency: str = "") -> str:
    if not isinstance(value, str):
        if name != PRICE:
            return page.number(value, ",.12g")
        from searchkit.text import money

        forms = page.visit.searcher().summary.get("currencies", {})
        sign, decimals = forms.get(currency, (currency, money.USUAL_DECIMALS))
        amount = page.number(value, f",.{money.decimals_of(value, decimals)}f")
        return money.with_sign(amount, sign, page.visit.front_end.language)
    if name == "lang":
        return page.table("language_names").get(value, value)
    return kind_of(value) if name in ("type", "filetype") else value


def _options(page: Page, name: str, labels: Iterable[tuple[str, str]]) -> str:
    chosen = page.visit.options[name]
    offered = dict(labels)
    if chosen:
        offered.setdefault(chosen, chosen)
    return page.menu(offered, chosen)


def offer_filters(page: Page, searcher: Searcher, preferred: str | None = None) -> list[str]:
    """Put the filter menus on the page, and return the names of their options.

    A menu is shown only if it has something to choose between, or is in use. With no language
    chosen, that menu names the `preferred` one, in which translations are shown.
    """
    codes, names = searcher.index.languages(), page.table("language_names")
    languages = [(code, names.get(code, code)) for code in set(map(language_code, codes)) if code]
    kinds = {
        kind_of(media_type): "html" if kind_of(media_type) == "HTML" else media_type
        for media_type in searcher.index.types()
    }
    choices = {
        "cat": [
            (category.path, "— " * category.depth + category.name)
            for category in read_categories(searcher.folder)
        ],
        "lang": sorted(languages, key=lambda pair: pair[1].lower()) if len(languages) > 1 else [],
        "type": [(value, kind) for kind, value in kinds.items()] if len(kinds) > 1 else [],
    }
    shown = [name for name, labels in choices.items() if labels or page.visit.options[name]]
    preference = ""
    if preferred and not page.visit.options["lang"]:
        preference = page.render("preference", label=names.get(preferred, preferred))
    for name in shown:
        options = _options(page, name, choices[name])
        page.choose(f"{name}filter", Toption=options, Tpreference=preference)
    page.values["documents"] = page.number(searcher.count)
    return shown


def carry(page: Page, shown: Iterable[str]) -> None:
    """Add hidden fields for the options in force that a form does not show."""
    pairs = page.visit.options.changed()
    if page.visit.options["q"] == EVERYTHING:
        pairs.append((BROWSING, "on"))
        page.choose("searchbox", q="")
    rows = ({"name": key, "value": value} for key, value in pairs if key not in shown)
    page.values["Tkept"] = page.repeat("kept", rows)


def _range_label(page: Page, value: str) -> tuple[str, str] | None:
    """Return the template and the value for a range's chip, if the value is a range."""
    low, dots, high = value.partition("..")
    ends = [plain_number(end.strip()) for end in (low, high) if end]
    labels = [page.number(end, ",.12g") for end in ends if end is not None]
    if not (dots and labels) or None in ends:
        return None
    return "chip_f" if low and high else "chip_least" if low else "chip_most", " – ".join(labels)


def _chips(page: Page) -> Iterator[tuple[Html, dict[str, str]]]:
    options = page.visit.options
    for query in options.all("r"):
        yield page.render("chip_r", value=query), options.without("r", query)
    for chosen in options.all("f"):
        name, _, value = chosen.partition(":")
        span = page.visit.searcher().index.page_fields().get(name) and _range_label(page, value)
        template, value = span or ("chip_f", value_label(page, name, value))
        label = page.render(template, name=field_label(page, name), value=value)
        yield label, options.without("f", chosen)
    for name in filter(options.__getitem__, ("ul", "cat", "lang", "type", "db", "de", *_SWITCHES)):
        yield page.render(f"chip_{name}", value=value_label(page, name, options[name])), {name: ""}
    if options["m"] != "any":
        yield page.render(f"chip_{options['m']}"), {"m": "any"}
    if options["correct"] == "off":
        yield page.render("chip_correct"), {"correct": "on"}


def offer_chips(page: Page) -> None:
    """Show each option in force, with a link that takes it away."""
    visit = page.visit
    view = {"view": visit.view} if visit.view == "advanced" else {}
    rows = [
        {"label": label, "link": visit.link(**change, **view)} for label, change in _chips(page)
    ]
    page.choose("chips", rows, Tchip=page.repeat("chip", rows))


def facet_names(visit: Visit) -> list[str]:
    known = visit.searcher().index.page_fields()
    usual = [name for name in known if not is_identifier(name) and name != CURRENCY][:MOST_FACETS]
    if CURRENCY in known:
        usual.append(CURRENCY)  # which is shown only if there are several
    named = visit.options.all("facet") or visit.front_end.facets.split() or usual
    return [name for name in named if name in (*known, "site", "lang", "filetype")]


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
    for at, (value, count) in enumerate(counts.items()):
        choice, made = f"{name}:{value}", chosen and chosen.get(value_key(name, value))
        if at >= MOST_VALUES and not made:
            continue
        label, add = value_label(page, name, value), ""
        if chosen and not made:
            add = page.render(
                "facetadd", label=label, link=visit.link(f="\n".join([*filters, choice]))
            )
        row = page.render(
            "facetvalue",
            label=label,
            number=page.number(count),
            link=visit.link(**visit.options.without("f", made)) if made else choosing(choice),
            selected="true" if made else "false",
            Tfacetadd=add,
        )
        (shown if made or at < SHOWN_VALUES else folded).append(row)
    if not shown:
        return ""
    more = page.render("facetmore", Tfacetvalue=Html("".join(folded))) if folded else ""
    return page.render(
        "facet", label=field_label(page, name), Tfacetvalue=Html("".join(shown)), Tfacetmore=more
    )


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


def offer_sorts(page: Page) -> bool:
    """Fill the sort menu with the number fields, and return True if it has any."""
    order, known = page.visit.options["s"], page.visit.searcher().index.page_fields()
    labels = {
        name + ending: page.render(template, name=field_label(page, name))
        for name in [facet for facet in facet_names(page.visit) if known.get(facet)]
        for ending, template in (("", "sort_up"), (":desc", "sort_down"))
    }
    if order not in ("rate", "date", *labels):
        template = "sort_down" if order.endswith(":desc") else "sort_up"
        labels[order] = page.render(template, name=field_label(page, order.partition(":")[0]))
    page.values["Tsortoption"] = page.menu(labels, order)
    return bool(labels)
