"""Words the refusals of a file of rows."""

from collections.abc import Iterable
from itertools import islice

from searchkit.errors import UsageError


def bad_row(place: str, cause: str, cure: str = "correct it") -> UsageError:
    return UsageError(f"{place}: {cause}", f"{cure}; nothing was changed")


def too_large(place: str, largest_row: int) -> UsageError:
    return bad_row(place, f"the row is larger than MaxDocSize, {largest_row:,} bytes")


def lacks_column(name: str, names: Iterable[str]) -> UsageError:
    cure = f"the columns are: {', '.join(column[:40] for column in islice(names, 40))}"
    if name == "url":
        cure = f'give the addresses with --url, as in "https://example.org/p/{{id}}"; {cure}'
    return UsageError(f"there is no column {name!r}", cure)
