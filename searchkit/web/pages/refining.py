"""Renders what narrows or orders the results: chips, facets and the sort menu."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from searchkit.text.fields import CURRENCY, IMAGE, PRICE, is_identifier, plain_number, value_key
from searchkit.text.file_types import short_name
from searchkit.web.render.page import Page
from searchkit.web.render.template_language import Html
from searchkit.web.visit import Visit

MOST_FACETS = 5
SHOWN_VALUES = 8
MOST_VALUES = 100
_SWITCHES = ("tl", "kw", "ds", "bd", "gr", "partial", "some")


def field_label(page: Page, name: str) -> str:
    label_name = f"field_{name}"
    return (
        page.plain(label_name)
        if label_name in page.templates.texts
        else name.replace("_", " ").capitalize()
    )


def _value_label(page: Page, name: str, value: str | float, currency: str = "") -> str:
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
    return short_name(value).upper() if name in ("type", "filetype") else value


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
        template, value = span or ("chip_f", _value_label(page, name, value))
        label = page.render(template, name=field_label(page, name), value=value)
        yield label, options.without("f", chosen)
    for name in filter(options.__getitem__, ("ul", "cat", "lang", "type", "db", "de", *_SWITCHES)):
        yield page.render(f"chip_{name}", value=_value_label(page, name, options[name])), {name: ""}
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
    for at, (value, count) in enumerate(counts.items()):
        choice, made = f"{name}:{value}", chosen and chosen.get(value_key(name, value))
        if at >= MOST_VALUES and not made:
            continue
        label, add = _value_label(page, name, value), ""
        if chosen and not made:
            add = page.render(
                "facetadd", label=label, link=visit.link(f="\n".join([*filters, choice]))
            )
        change = visit.options.without("f", made) if made else {"f": "\n".join([*others, choice])}
        row = page.render(
            "facetvalue",
            label=label,
            number=page.number(count),
            link=visit.link(**change),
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
    if order not in ("rate", "date"):
        labels.setdefault(
            order,
            page.render(
                "sort_down" if order.endswith(":desc") else "sort_up",
                name=field_label(page, order.partition(":")[0]),
            ),
        )
    rows = (
        {"value": key, "label": label, "selected": "selected" if key == order else ""}
        for key, label in labels.items()
    )
    page.values["Tsortoption"] = page.repeat("option", rows)
    return bool(labels)


def price_of(page: Page, fields: dict[str, list[str | float]]) -> str:
    """Return a result's price, or the range of its prices."""
    prices, currency = sorted(fields.get(PRICE, ())), str(fields.get(CURRENCY, [""])[0])
    ends = dict.fromkeys(prices[:1] + prices[-1:])
    return " – ".join(_value_label(page, PRICE, price, currency) for price in ends)


def facts_of(page: Page, fields: dict[str, list[str | float]]) -> Html:
    """Return the line that shows a result's other fields."""
    rows = [
        {
            "name": field_label(page, name),
            "value": ", ".join(_value_label(page, name, value) for value in values[:4]),
        }
        for name, values in fields.items()
        if name not in (IMAGE, PRICE, CURRENCY)
    ]
    return (
        page.render("fields", Tfield=page.repeat("field", rows[:MOST_FACETS])) if rows else Html()
    )
