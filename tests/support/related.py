"""Pages of which some are like `otter.html`."""

import re

from tests.support.kit import ROOT
from tests.support.site import page, word

PAGES = {
    "otter.html": page("<p>Otters hunt crayfish and eels from a holt. Notice.", "Otter"),
    "mink.html": page("<p>Minks also hunt crayfish and eels. Notice.", "Mink"),
    "heron.html": page("<p>A heron wades after eels. Notice.", "Heron"),
    "seal.html": page("<p>This furry marine mammal swims and catches fish.", "Seal"),
    **{
        f"tax{n}.html": page(f"<p>Notice {word(n)}: file your tax return by May.", f"Tax {n}")
        for n in range(8)
    },
}


def recipe():
    """Return the manual's markup for under an article, and its lines for a static search."""
    text = (ROOT / "docs" / "recipes.md").read_text().partition("## Related pages")[2]
    return re.findall(r"(?s)```\w+\n(.*?)```", text)[:2]
