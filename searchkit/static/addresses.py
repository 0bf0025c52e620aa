"""Writes the pages' addresses, and which pages link to each, for `site:`, `url:` and `link:`."""

from searchkit.index.conditions import Keyword
from searchkit.static.columns import gaps_between
from searchkit.static.output import Output, as_json
from searchkit.static.selection import Selection

PAGES_A_PIECE = 500


def write(selection: Selection, output: Output) -> str:
    """Return the piece with the addresses, which names those with the links."""
    pieces, numbers = [], selection.numbers
    for start in range(0, len(selection.headers), PAGES_A_PIECE):
        lists = []
        for document in selection.headers[start : start + PAGES_A_PIECE]:
            linking = selection.index.select(Keyword("link", [document.url, *document.aliases()]))
            others = (page for page in linking if page in numbers and page != document.id)
            lists.append(gaps_between([numbers[page] for page in others]))
        pieces.append(output.piece(as_json(lists)))
    urls = [selection.address(document.address) for document in selection.headers]
    return output.piece(as_json({"urls": urls, "links": pieces, "step": PAGES_A_PIECE}))
