"""Parses dates as pages and servers write them."""

import re
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

DAY = 86_400
# As templates write ISO 8601: with no leading zeros, other separators, or a zone's name after it.
_LOOSE = re.compile(
    r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)"
    r"(?:[T ]+(\d\d?):(\d\d)(?::(\d\d))?[.\d]* ?([-+]\d\d:?\d\d)?.*)?"
)


def _from_loose_iso(text: str) -> datetime:
    if not (found := _LOOSE.fullmatch(text)):
        raise ValueError(text)
    *numbers, zone = found.groups("")
    written = "{}-{:0>2}-{:0>2}T{:0>2}:{:0>2}:{:0>2}".format(*numbers)
    return datetime.fromisoformat(written + zone)


def parse_date(text: str | None) -> int | None:
    """Return seconds since 1970 for an ISO 8601 or HTTP date; None if invalid or in the future."""
    for parse in (datetime.fromisoformat, _from_loose_iso, parsedate_to_datetime):
        try:
            moment = parse((text or "").strip())
            seconds = int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
        except (ValueError, OverflowError):
            continue
        return seconds if moment.year > 1000 and seconds < time.time() + DAY else None
    return None
