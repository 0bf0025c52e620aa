"""Parses dates as pages and servers write them."""

import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

DAY = 86_400


def parse_date(text: str | None) -> int | None:
    """Return seconds since 1970 for an ISO 8601 or HTTP date; None if invalid or in the future."""
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        try:
            moment = parse((text or "").strip())
            seconds = int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
        except (ValueError, OverflowError):
            continue
        return seconds if moment.year > 1000 and seconds < time.time() + DAY else None
    return None
