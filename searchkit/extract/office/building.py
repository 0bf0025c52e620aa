"""Builds a document out of headings, paragraphs, slides and rows, within the limits on its size."""

from collections.abc import Iterable

from msgspec.structs import replace

from searchkit import urls
from searchkit.core import blocks
from searchkit.extract.dates import parse_date
from searchkit.extract.document import LONGEST_DESCRIPTION, Document, Link, is_title, one_line
from searchkit.extract.format import Original, ReadOptions
from searchkit.extract.html.reader import read_html
from searchkit.text.languages import language_code

# A sheet's or an attachment's name is a heading too low to become the document's title.
PART_HEADING = "3"


class Full(Exception):
    """The document has all the text that is read of one."""


class Builder:
    """Use it in a `with`, which ends early when the document is full."""

    def __init__(self, original: Original, options: ReadOptions) -> None:
        self.original = original
        self.options = options
        self.document = Document()
        self.part = ""  # the anchor of a slide, a sheet or an attachment; else headings make one
        self._anchor = ""
        self._kinds: list[str] = []
        self._letters = self._headings = self._cells = 0

    def __enter__(self) -> "Builder":
        return self

    def __exit__(self, kind: object, *_: object) -> bool | None:
        self.document.kinds = "".join(self._kinds)
        return kind is Full or None

    def add(self, text: str, kind: str = blocks.PARAGRAPH) -> None:
        room = self.options.most_letters - self._letters
        if not (line := one_line(text[: max(room, 1)])):
            return
        if kind in blocks.HEADINGS:
            self._headings += 1
            self._anchor = f"heading={self._headings}"
        self.document.blocks.append(line)
        self.document.anchors.append(self.part or self._anchor)
        self._kinds.append(kind)
        self._letters += len(line)
        if len(text) > room:
            self.document.cut = f"cut at MaxDocSize, {self.options.most_letters:,} characters"
            raise Full

    def add_sheet(self, name: str) -> None:
        self.part = f"sheet={one_line(name)}"
        self.add(name, PART_HEADING)

    def add_row(self, cells: Iterable[str]) -> None:
        """Each number is a term of its own, so a vast sheet keeps only its words."""
        filled = [cell for cell in cells if cell and not cell.isspace()]
        self._cells += len(filled)
        if self._cells > self.options.most_cells:
            filled = [cell for cell in filled if cell.lower() != cell.upper() or not cell.isascii()]
            self.document.cut = f"without its numbers past MaxCells, {self.options.most_cells:,}"
        self.add(" · ".join(filled), blocks.ROW)

    def add_link(self, href: str, text: str = "") -> None:
        target = urls.resolve(self.original.url, href)
        if target and target != self.original.url:
            link = self.document.links.setdefault(target, Link(follow=True))
            if text.strip() and not link.texts:
                link.texts = [one_line(text)[:120]]

    def add_document(self, part: Document) -> None:
        for text, kind in zip(part.blocks, part.kinds, strict=True):
            self.add(text, kind)
        self.document.cut = self.document.cut or part.cut

    def add_html(self, markup: str | bytes, has_links: bool = True) -> None:
        is_text = isinstance(markup, str)
        body = markup.encode(errors="replace") if isinstance(markup, str) else markup
        page = replace(
            self.original,
            body=body,
            content_type="text/html; charset=utf-8" if is_text else "text/html",
        )
        part = read_html(page, ReadOptions(self.options.most_letters))
        for target, link in part.links.items() if has_links else ():
            if "#" not in target and target.startswith(urls.WEB_SCHEMES):
                self.add_link(target, "".join(link.texts[:1]))
        self.document.emphasis += part.emphasis
        self.add_document(part)

    def describe(
        self,
        title: str,
        author: str,
        date: str,
        subject: str = "",
        keywords: str = "",
        language: str = "",
    ) -> None:
        """Take the file's properties."""
        document = self.document
        document.title = one_line(title) if is_title(one_line(title)) else ""
        document.authors = [one_line(author)[:200]] if author.strip() else []
        document.modified = parse_date(date)
        document.description = one_line(subject)[:LONGEST_DESCRIPTION]
        document.keywords = one_line(keywords)[:LONGEST_DESCRIPTION]
        document.language = language_code(language)
