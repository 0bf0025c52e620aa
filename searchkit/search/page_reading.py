"""Gives a page's stored text, or one section of it, in pages that an assistant can take."""

from dataclasses import dataclass
from urllib.parse import quote, unquote

from searchkit.core import blocks
from searchkit.errors import NotFound
from searchkit.search.results import Section
from searchkit.search.searcher import Searcher
from searchkit.urls import FRAGMENT_SAFE

PAGE_LENGTH = 12_000
MOST_SECTIONS = 200


@dataclass(frozen=True)
class PageText:
    """One of the `pages` of a document's text, with `#` before its headings."""

    url: str
    title: str
    text: str
    page: int
    pages: int
    sections: list[Section]


def read_page(searcher: Searcher, url: str, section: str | None, page: int) -> PageText:
    """A page that is hidden, and one whose copy may not be shown, get the same answer."""
    document = searcher.cached_copy(url)
    if document is None:
        raise NotFound(f"there is no stored text of {url[:200]}", "search for the page, or open it")
    if section is None and "#" not in document.url:
        section = url.partition("#")[2]
    titles = {passage.anchor: passage.title for passage in document.all_passages() if passage.title}
    kinds, texts, anchors = document.blocks()
    wanted = _span(kinds, texts, anchors, titles, section) if section else range(len(texts))
    pieces = (_as_text(kinds[at], texts[at]) for at in wanted if texts[at])
    pages = _in_pages("".join(pieces).strip("\n"))
    if page > len(pages):
        raise NotFound(f"the text ends with page {len(pages)}")
    address = document.address.partition("#")[0]
    sections = [
        Section(title, f"{address}#{quote(name, FRAGMENT_SAFE)}") for name, title in titles.items()
    ]
    return PageText(
        document.address,
        document.title,
        pages[page - 1],
        page,
        len(pages),
        sections[:MOST_SECTIONS],
    )


def _span(
    kinds: str, texts: list[str], anchors: list[str], titles: dict[str, str], name: str
) -> range:
    """Return the blocks of the section with this anchor or title, and of those within it."""
    names = (name, unquote(name.rpartition("#")[2]))
    titled = [anchor for anchor, title in titles.items() if title.casefold() == name.casefold()]
    starts = [anchors.index(name) for name in (*names, *titled) if name in anchors]
    starts += [
        at
        for at, text in enumerate(texts)
        if kinds[at] in blocks.HEADINGS and text.casefold() == name.casefold()
    ]
    if not starts:
        raise NotFound(
            f"the page has no section {name[:200]!r}", "read it whole to see its sections"
        )
    first = starts[0]
    # A slide or a sheet ends with its anchor, and a heading's section with the next of its rank.
    is_heading = kinds[first] in blocks.HEADINGS and not anchors[first].startswith(
        ("slide=", "sheet=", "attachment=")
    )
    ends = (
        at
        for at in range(first + 1, len(texts))
        if (kinds[at] <= kinds[first] if is_heading else anchors[at] != anchors[first])
    )
    return range(first, next(ends, len(texts)))


def _as_text(kind: str, text: str) -> str:
    if kind in blocks.HEADINGS:
        return f"\n\n{'#' * int(kind)} {text}"
    starts = {blocks.CELL: " | ", blocks.ROW: "\n", blocks.ITEM: "\n- ", blocks.LINK: "\n- "}
    return f"\n\n```\n{text}\n```" if kind == blocks.CODE else starts.get(kind, "\n\n") + text


def _in_pages(text: str) -> list[str]:
    pages, start = [], 0
    while len(text) - start > PAGE_LENGTH:
        low, high = start + PAGE_LENGTH // 2, start + PAGE_LENGTH
        end = next((at + 1 for mark in "\n " if (at := text.rfind(mark, low, high)) > 0), high)
        pages.append(text[start:end])
        start = end
    return [*pages, text[start:]]
