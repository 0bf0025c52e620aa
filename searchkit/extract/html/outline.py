"""Collects a page's text into blocks and sections while its markup streams past."""

from itertools import takewhile

from searchkit.extract.document import Document, one_line, without_controls
from searchkit.text.blocks import CELL, CODE, HEADINGS, ITEM, LINK, PARAGRAPH, ROW, TERM

TERM_LEVEL = 10  # a defined term ranks below every heading
ITEM_LEVEL = 1_000  # and a list item below every term
LONGEST_TERM = 120

# The zones of a page. FRAME is its header, footer and asides; MAIN is its declared main content.
IGNORED, NAVIGATION, FRAME, BODY, MAIN = range(5)


class Outline:
    """A page's text so far: the finished blocks, and the pieces of the open one."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.kind = PARAGRAPH
        self.zone = BODY
        self.list_depth = 0
        self.row_begins = False
        self.link_letters = 0
        self.first_heading = ""
        # Ids that could name the next block: its own, its container's, any other before it.
        self.own_id = self.container_id = self.loose_id = ""
        # An `<a name>` before the next block. It starts a section if that is bold, or a list item.
        self.named_place = ""
        self.opens_bold = False
        self._late_place: tuple[str, int] | None = None  # one after text, and the piece after it
        self._taken = 0
        self._sections: list[tuple[int, str]] = []
        self._blocks: list[tuple[str, str, str, int]] = []

    def text_since(self, start: int, most_pieces: int = 60) -> str:
        return one_line("".join(self.pieces[start : start + most_pieces]))

    def is_between_blocks(self) -> bool:
        return not any(map(str.strip, self.pieces[self._taken :]))

    def note_place(self, name: str) -> None:
        if self.is_between_blocks():
            self.named_place = name
        else:
            self._late_place = (name, len(self.pieces))

    def forget_ids(self) -> None:
        self.own_id = self.container_id = self.loose_id = self.named_place = ""
        self.opens_bold = False

    def drop_since(self, start: int) -> None:
        del self.pieces[max(start, self._taken) :]

    def end_block(self) -> None:
        pieces = self.pieces
        if len(pieces) == self._taken:
            return
        raw = "".join(pieces[self._taken :])
        if raw.isspace():
            self._taken = len(pieces)
            return
        pieces.append(" ")
        self._taken = len(pieces)
        code = self.kind == CODE
        if text := without_controls(raw).strip("\n").rstrip() if code else one_line(raw):
            self._add(text)
        if late := self._late_place:
            self._late_place = None
            if not any(map(str.strip, pieces[late[1] :])):  # it ends a paragraph left unclosed
                self.named_place = self.loose_id = late[0]

    def leave_block(self, outer_kind: str) -> None:
        self.end_block()
        if self.kind == ITEM != outer_kind:
            self._close_sections(ITEM_LEVEL)
        self.kind = outer_kind

    def _add(self, text: str) -> None:
        kind = self.kind
        if kind in HEADINGS:
            self._open_section(int(kind))
            if kind == "1" and not self.first_heading:
                self.first_heading = text
        elif self.link_letters >= len(text) and kind != CODE and not (kind == TERM and self.own_id):
            kind = LINK
        elif kind == TERM:
            self._open_section(TERM_LEVEL + self.list_depth)
        elif kind == CELL and self.row_begins:
            kind = ROW
        elif self.named_place and kind == ITEM:
            self._open_section(ITEM_LEVEL, self.named_place)
        elif self.opens_bold:
            self._open_section(TERM_LEVEL + self.list_depth, self.named_place)
            kind = TERM if len(text) <= LONGEST_TERM else kind
        anchor = self._sections[-1][1] if self._sections else ""
        self._blocks.append((text, kind, anchor, self.zone))
        self.own_id = self.container_id = self.loose_id = self.named_place = ""
        self.opens_bold = self.row_begins = False
        self.link_letters = 0

    def _open_section(self, level: int, anchor: str = "") -> None:
        anchor = anchor or self.own_id or self.container_id or self.loose_id
        if not anchor and level > TERM_LEVEL and self._blocks and self._blocks[-1][1] == TERM:
            return  # a second name for the same definition
        self._close_sections(level)
        if anchor and self.zone >= FRAME:
            self._sections.append((level, anchor))

    def _close_sections(self, level: int) -> None:
        while self._sections and self._sections[-1][0] >= level:
            self._sections.pop()

    def end_container(self, name: str) -> None:
        """End the section of an element that held only a heading and links: that was a menu."""
        self.end_block()
        if self._sections and self._sections[-1][1] == name and self._blocks[-1][1] == LINK:
            own = takewhile(lambda block: block[2] == name, reversed(self._blocks))
            if all(block[1] in HEADINGS + LINK for block in own):
                self._sections.pop()

    def end_list(self) -> None:
        self._close_sections(TERM_LEVEL + self.list_depth)
        self.list_depth -= 1

    def content_zone(self) -> int:
        """Return the zone to index: MAIN if the page has text there, or else BODY."""
        return MAIN if any(block[3] == MAIN for block in self._blocks) else BODY

    def fill(self, document: Document) -> None:
        zone = self.content_zone()
        kept = [block for block in self._blocks if block[3] == zone]
        if not kept:  # an unclosed header or nav has swallowed the page
            kept = [block for block in self._blocks if block[3] > IGNORED and block[1] != LINK]
        elif zone == BODY and not any(block[1] == "1" for block in kept):
            # A post's own header need not stand in an article.
            headlines = [block for block in self._blocks if block[1] == "1" and block[3] == FRAME]
            kept = headlines[-1:] + kept
        document.marked_main = zone == MAIN
        document.blocks = [block[0] for block in kept]
        document.kinds = "".join(block[1] for block in kept)
        document.anchors = [block[2] for block in kept]
