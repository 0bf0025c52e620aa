"""Notes the links that may be entries of a list: those that name a block, or stand for a heading.

Whether they are is told at indexing, from the pages that they lead to.
"""

import re
from collections import Counter

from searchkit.extract.html.zones import Block
from searchkit.text.blocks import DEFINITION, HEADINGS, ITEM, LINK, PARAGRAPH, ROW, TERM

LONGEST_NAME = 300
# A "read more" link stands at most so many blocks after its heading.
FARTHEST_FROM_HEADING = 5
_OPENED_BY_NAME = HEADINGS + ITEM + TERM + ROW + PARAGRAPH + DEFINITION

Entry = tuple[int, str, str]  # a block's number, the link's href, and the name


class Entries:
    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = blocks
        self.named: list[Entry] = []
        self._after_heading: list[Entry] = []  # these have the link's text for a name
        self.unlinked_heading = -FARTHEST_FROM_HEADING - 1

    def note_link(self, href: str, text: str) -> None:
        """Take the first link of the newest block."""
        at = len(self.blocks) - 1
        whole, kind = self.blocks[at][:2]
        opens = kind == LINK or (kind in _OPENED_BY_NAME and whole.startswith(text))
        if opens or (kind in HEADINGS + ITEM and 3 * len(text) > len(whole)):
            self.named.append((at, href, text[:LONGEST_NAME]))
        if at - self.unlinked_heading <= FARTHEST_FROM_HEADING and whole.endswith(text):
            self._after_heading.append((self.unlinked_heading, href, text))

    def note_card(self, href: str, first: int) -> None:
        """Take a link that wraps the blocks from `first` on."""
        inside = range(first, len(self.blocks))
        at = next((each for each in inside if self.blocks[each][1] in HEADINGS), first)
        self.named.append((at, href, self.blocks[at][0][:LONGEST_NAME]))

    def all(self) -> list[Entry]:
        """A link stands for its heading if it has a word of it, or its text serves other links."""
        uses = Counter(text for _, text in {each[1:] for each in self._after_heading})
        found = [each for each in self.named if uses[each[2]] < 2]
        for at, href, text in self._after_heading:
            heading = self.blocks[at][0][:LONGEST_NAME]
            word = re.search(r"\w{4,}", heading.lower())
            if self.blocks[at][1] != "1" and (uses[text] > 1 or (word and word[0] in href)):
                found.append((at, href, heading))
        return sorted(found)
