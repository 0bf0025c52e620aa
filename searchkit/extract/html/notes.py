"""Notes what a page's elements say besides its text: addresses, dates and microdata."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from searchkit.core.blocks import BODY, CELL, FRAME, ITEM, PARAGRAPH, Block
from searchkit.core.walker import Walker
from searchkit.extract.dates import parse_date
from searchkit.extract.html.metadata import Json, Metadata, Microdata

DEEPEST_ITEM = 4
MOST_NAMES = 3  # of one property

_EMBEDDING = {"frame": "src", "embed": "src", "object": "data"}
_DATE_CLASSES = {"published", "modified", "updated"}  # of the microformat hAtom
_VALUES = {"link": "href", "object": "data", "data": "value", "meter": "value"}
_VALUES |= dict.fromkeys(("img", "source", "audio", "video", "embed", "iframe"), "src")
# For any other property, such as `brand`, a link's text is what a visitor would call it.
_ADDRESS_NAMES = {"url", "image", "contentUrl", "thumbnailUrl", "priceType", "priceComponentType"}
_SINGLE = ("name", "url", "contentUrl", "value")

MOST_TIMES = 200
LONGEST_DATE_LINE = 45  # such as "Published on Wednesday, 24 September 2025"
NEAR_HEADLINE = 3  # blocks


class Time(NamedTuple):
    value: str
    block: int
    article: int  # the number of the innermost article; 0 outside any
    in_margin: bool  # in a header or a footer
    in_list: bool


def stated_value(tag: str, attributes: Mapping[str, str], is_address: bool) -> str | None:
    """Return the value that an element has in the place of its text, if any."""
    name = "href" if tag == "a" and is_address else _VALUES.get(tag, "content")
    return attributes.get(name) or attributes.get("content") or attributes.get("datetime")


class Notes:
    def __init__(self) -> None:
        self.metadata = Metadata()
        self.base: str | None = None
        self.alternates: list[tuple[str, str]] = []  # each `hreflang` with its link
        self.times: list[Time] = []
        self._open_items: list[Json] = []

    def element(self, walker: Walker, tag: str, attributes: Mapping[str, str]) -> str | None:
        values = self.metadata.values
        if tag == "time" and "datetime" in attributes:
            self._note_time(walker, attributes)
        elif tag == "abbr" and _DATE_CLASSES.intersection(attributes.get("class", "").split()):
            self._note_time(walker, {"datetime": attributes.get("title", "")})
        elif tag == "meta":
            self.metadata.add_meta(attributes)
        elif tag == "html":
            values.setdefault("lang", attributes.get("lang") or attributes.get("xml:lang", ""))
        elif tag == "base" and self.base is None:
            self.base = attributes.get("href")
        elif tag in _EMBEDDING:
            return attributes.get(_EMBEDDING[tag])
        elif tag == "link":
            relations = attributes.get("rel", "").lower().split()
            if "canonical" in relations:
                values.setdefault("canonical", attributes.get("href", ""))
            elif "alternate" in relations and "hreflang" in attributes:
                if "href" in attributes:
                    self.alternates.append((attributes["hreflang"], attributes["href"]))
                return attributes.get("href")
            elif "next" in relations:
                return attributes.get("href")
        return None

    def _note_time(self, walker: Walker, attributes: Mapping[str, str]) -> None:
        context, article = walker.within[-1]
        self.metadata.add_meta(attributes)
        if len(self.times) < MOST_TIMES:
            place = (len(walker.outline.blocks), article, context in ("header", "footer"))
            in_list = walker.kind in (ITEM, CELL)
            self.times.append(Time(attributes["datetime"], *place, in_list))

    def own_date(self, blocks: list[Block], articles: set[int], is_list: bool) -> int | None:
        """Return the date in the article's header or footer, or on a line of its own.

        `articles` are those with a first-level heading. The dates of comments, of listed pages and
        of events in the text are passed over.
        """
        dated = [time for time in self.times if time.block < len(blocks) and parse_date(time.value)]
        placed = [time for time in dated if time.in_margin or _is_date_line(blocks[time.block])]
        in_article = [time for time in placed if articles == {time.article}]
        found = [time for time in in_article if time.in_margin]
        found = found or [time for time in in_article if not time.in_list]
        if not found and not is_list:
            found = [time for time in placed if not time.in_list and _is_in_content(time, blocks)]
        # A date of change stands beside that of publication.
        beside = (parse_date(time.value) or 0 for time in found if time.block - found[0].block <= 1)
        return max(beside, default=None)

    def script(self, media_type: str, text: str) -> None:
        if media_type.lower() == "application/ld+json":
            self.metadata.scripts.append(text)

    def item(
        self, walker: Walker, tag: str, attributes: Mapping[str, str]
    ) -> Callable[[str, int], None]:
        """Gather microdata into objects, as JSON-LD would give them."""
        names, headlines = attributes.get("itemprop", "").split()[:MOST_NAMES], walker.headlines
        outer = self._open_items[-1] if 0 < len(self._open_items) <= DEEPEST_ITEM + 1 else {}
        stated = stated_value(tag, attributes, not _ADDRESS_NAMES.isdisjoint(names))
        is_item = "itemscope" in attributes
        kind = attributes.get("itemtype", "").rpartition("/")[2].lower()
        if is_item:
            self._open_items.append({})

        def end(text: str, headlines_now: int) -> None:
            value: object = stated or text
            if is_item:
                value = item = self._open_items.pop()
                # JSON-LD has one name, one address and one value.
                item |= {key: item[key][0] for key in _SINGLE if key in item}
                if "priceSpecification" in names:
                    item["@type"] = kind
                if names in ([], ["mainEntity"]):
                    self.metadata.microdata.append(Microdata(kind, item, headlines_now > headlines))
            for name in names:
                outer.setdefault(name, []).append(value)

        return end


def _is_date_line(block: Block) -> bool:
    text = block[0]
    return len(text) <= LONGEST_DATE_LINE and not (block[1] == PARAGRAPH and text.endswith("."))


def _is_in_content(time: Time, blocks: list[Block]) -> bool:
    zone = blocks[time.block][3]
    near = blocks[max(time.block - NEAR_HEADLINE, 0) : time.block + NEAR_HEADLINE]
    return zone >= BODY or (zone == FRAME and any(block[1::2] == ("1", FRAME) for block in near))
