"""Finds a page's own date among its `<time>` elements."""

from typing import NamedTuple

from searchkit.core.blocks import BODY, FRAME, PARAGRAPH, Block
from searchkit.extract.dates import parse_date

MOST_TIMES = 200
LONGEST_DATE_LINE = 45  # such as "Published on Wednesday, 24 September 2025"
NEAR_HEADLINE = 3  # blocks


class Time(NamedTuple):
    value: str
    block: int
    article: int  # the number of the innermost article; 0 outside any
    in_margin: bool  # in a header or a footer
    in_list: bool


def own_date(
    times: list[Time], blocks: list[Block], articles: set[int], is_list: bool
) -> int | None:
    """Return the date in the article's header or footer, or on a line of its own.

    `articles` are those with a first-level heading. The dates of comments, of listed pages and of
    events in the text are passed over.
    """
    dated = [moment for moment in times if moment.block < len(blocks) and parse_date(moment.value)]
    placed = [moment for moment in dated if moment.in_margin or _is_date_line(blocks[moment.block])]
    of_page = (
        [moment for moment in placed if moment.article in articles] if len(articles) == 1 else []
    )
    of_page = [moment for moment in of_page if moment.in_margin] or [
        moment for moment in of_page if not moment.in_list
    ]
    if not of_page and not is_list:
        of_page = [
            moment for moment in placed if not moment.in_list and _is_in_content(moment, blocks)
        ]
    # A date of change stands beside that of publication.
    beside = (
        parse_date(moment.value) or 0 for moment in of_page if moment.block - of_page[0].block <= 1
    )
    return max(beside, default=None)


def _is_date_line(block: Block) -> bool:
    text = block[0]
    return len(text) <= LONGEST_DATE_LINE and not (block[1] == PARAGRAPH and text.endswith("."))


def _is_in_content(time: Time, blocks: list[Block]) -> bool:
    zone = blocks[time.block][3]
    near = blocks[max(time.block - NEAR_HEADLINE, 0) : time.block + NEAR_HEADLINE]
    return zone >= BODY or (zone == FRAME and any(moment[1::2] == ("1", FRAME) for moment in near))
