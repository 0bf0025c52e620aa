"""Notes the links that may be entries of a list: those that name a block, or stand for a heading.

Whether they are is told at indexing, from the pages that they lead to.
"""

import re
from collections import Counter

from searchkit.core.outline import Outline
from searchkit.extract.document import LONGEST_TITLE

Entry = tuple[int, str, str]  # a block's number, the link's href, and the name


def entries_of(outline: Outline) -> list[Entry]:
    """A link stands for its heading if it has a word of it, or its text serves other links."""
    uses = Counter(text for _, text in {each[1:] for each in outline.links_after_heading})
    found = [each for each in outline.entries if uses.get(each[2], 0) < 2]
    for at, href, text in outline.links_after_heading:
        heading, kind, _, _ = outline.blocks[at]
        word = re.search(r"\w{4,}", heading[:LONGEST_TITLE].lower())
        if kind != "1" and (uses[text] > 1 or (word and word[0] in href)):
            found.append((at, href, heading[:LONGEST_TITLE]))
    return sorted(found)
