"""Renders the controls of a search: its forms and menus, and the help page."""

from __future__ import annotations

from collections.abc import Iterable

from searchkit.config.categories import read_categories
from searchkit.search.options import EVERYTHING
from searchkit.search.searcher import Searcher
from searchkit.text.languages import language_code
from searchkit.web.exchange import Response
from searchkit.web.options import BROWSING, PREFERENCES
from searchkit.web.pages.narrowing import facet_names, field_label, kind_of, offer_chips
from searchkit.web.rendering import Page
from searchkit.web.visit import Visit

PAGE_SIZES = (10, 20, 50, 100)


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
