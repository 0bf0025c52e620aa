"""Collects a page's text into blocks and sections while its markup streams past."""

import re
from itertools import takewhile

from searchkit.extract.document import Cut, Document, one_line, without_controls
from searchkit.extract.html import zones
from searchkit.extract.html.entries import Entries
from searchkit.extract.html.zones import BODY, FRAME, NAVIGATION, Block
from searchkit.text.blocks import CELL, CODE, HEADINGS, ITEM, LINK, PARAGRAPH, ROW, TERM

TERM_LEVEL = 10  # a defined term ranks below every heading
ITEM_LEVEL = 1_000  # and a list item below every term
LONGEST_TERM = 120
WIDEST_TABLE = 50
_BRACKETED_END = re.compile(r"\s*\[([^\[\]]{1,60})\]$")


class Outline:
    """A page's text so far: the finished blocks, and the pieces of the open one."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.kind = PARAGRAPH
        self.zone = BODY
        self.list_depth = 0
        self.row_begins = False
        self._column = self._next_column = self._last_column = 0
        self._columns: dict[int, int] = {}  # see `Document.columns`
        self.link_letters = 0
        self.first_link: tuple[str, str] | None = None  # of the open block: href and text
        self.control = ""  # the text of a link in it that may act on the page, as "edit" does
        self.first_heading = ""
        # Ids that could name the next block: its own, its container's, any other before it.
        self.own_id = self.container_id = self.loose_id = ""
        # An `<a name>` before the next block. It starts a section if that is bold, or a list item.
        self.named_place = ""
        self.opens_bold = False
        self._late_place: tuple[str, int] | None = None  # one after text, and the piece after it
        self._taken = 0
        self._sections: list[tuple[int, str]] = []
        self.blocks: list[Block] = []
        self.entries = Entries(self.blocks)

    def text_since(self, start: int, most_pieces: int = 60) -> str:
        return one_line("".join(self.pieces[start : start + most_pieces]))

    def is_between_blocks(self) -> bool:
        return not any(map(str.strip, self.pieces[self._taken :]))

    def note_place(self, name: str) -> None:
        if self.is_between_blocks():
            self.named_place = name
        else:
            self._late_place = (name, len(self.pieces))

    def enter_table_part(self, tag: str, span: str) -> None:
        if tag == "tr":
            self.row_begins, self._next_column, self._last_column = True, 1, 0
        else:
            self._column = min(max(self._next_column, 1), WIDEST_TABLE)
            self._next_column = self._column + (int(span[:3]) if span.isdecimal() else 1)

    def _note_cell(self, kind: str) -> None:
        starts_row = not self._last_column
        if self._column != self._last_column + 1 or kind != (ROW if starts_row else CELL):
            self._columns[len(self.blocks)] = -self._column if starts_row else self._column
        self._last_column = self._column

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
        if self.link_letters and (text[-1] == "]" or self.control):
            text = self._without_controls(text)
        if not text:
            return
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
        if self.kind == CELL and kind != TERM:
            self._note_cell(kind)
        anchor = self._sections[-1][1] if self._sections else ""
        self.blocks.append((text, kind, anchor, self.zone))
        if self.first_link:
            self.entries.note_link(*self.first_link)
            self.first_link = None
        elif kind in HEADINGS:
            self.entries.unlinked_heading = len(self.blocks) - 1
        self.own_id = self.container_id = self.loose_id = self.named_place = ""
        self.opens_bold = self.row_begins = False
        self.link_letters = 0

    def _without_controls(self, text: str) -> str:
        """Cut links such as `[edit]` from the end of a heading, or from a line of their own."""
        control, self.control = self.control, ""
        bracketed = _BRACKETED_END.search(text[-80:])
        if bracketed and sum(map(str.isalnum, bracketed[1])) <= self.link_letters:
            own = text.removesuffix(bracketed[0])
            is_cut = self.kind in HEADINGS if own else bool(control)
        else:
            own = text.removesuffix(control).rstrip()
            is_cut = self.kind in HEADINGS and "" != own != text and control[0].isalpha()
            is_cut = is_cut and "edit" in (self.first_link or ("", ""))[0].lower()
        if is_cut:
            self.link_letters, self.first_link = 0, None
        return own if is_cut else text

    def _open_section(self, level: int, anchor: str = "") -> None:
        anchor = anchor or self.own_id or self.container_id or self.loose_id
        if not anchor and level > TERM_LEVEL and self.blocks and self.blocks[-1][1] == TERM:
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
        if self._sections and self._sections[-1][1] == name and self.blocks[-1][1] == LINK:
            own = takewhile(lambda block: block[2] == name, reversed(self.blocks))
            if all(block[1] in HEADINGS + LINK for block in own):
                self._sections.pop()

    def end_list(self) -> None:
        self._close_sections(TERM_LEVEL + self.list_depth)
        self.list_depth -= 1

    def end_aside(self, first: int) -> bool:
        """Make navigation of the blocks from `first` on, if they are a menu. Return True if so."""
        kinds = "".join(block[1] for block in self.blocks[first:])
        is_menu = kinds.count(LINK) > 1 and not kinds.strip(HEADINGS + LINK)
        if is_menu:
            self.blocks[first:] = [(*block[:3], NAVIGATION) for block in self.blocks[first:]]
        return is_menu

    def fill(self, document: Document, lists_cuts: bool) -> list[int]:
        """Give the document its text, and return the numbers of the blocks that it got."""
        zone = zones.content_zone(self.blocks)
        numbers = zones.kept_blocks(self.blocks, zone)
        kept = list(map(self.blocks.__getitem__, numbers))
        document.marked_main = zone > BODY and all(block[3] == zone for block in kept)
        document.blocks = [block[0] for block in kept]
        document.kinds = "".join(block[1] for block in kept)
        document.anchors = [block[2] for block in kept]
        if columns := self._columns:
            document.columns = [(at, columns[n]) for at, n in enumerate(numbers) if n in columns]
        if lists_cuts:
            for passed, at in enumerate(sorted(set(range(len(self.blocks))).difference(numbers))):
                text, _, _, own = self.blocks[at]
                document.cuts.append(Cut(at - passed, text, zones.why_cut(own, zone)))
        return numbers
