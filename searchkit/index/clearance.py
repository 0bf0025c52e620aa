"""Says which pages one user may not read, as a condition on the index."""

from __future__ import annotations

from searchkit.index import schema
from searchkit.index.conditions import AllOf, Condition, Keyword, Under

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from searchkit.config.access import Access


class Clearance:
    """What access.cnf allows a user; "" is a visitor with no login."""

    def __init__(self, access: Access, user: str, groups: Iterable[str] = ()) -> None:
        self.names = access.names_of(user, groups)
        # In the order of the file: the spellings of a prefix, and whether it is closed.
        self.rules = tuple(
            (each.prefixes, self.names.isdisjoint(each.readers)) for each in access.restrictions
        )

    def key(self, pages_name_readers: bool) -> tuple[object, ...]:
        """Return what is the same for all users who may read the same pages."""
        return self.rules, tuple(sorted(self.names)) * pages_name_readers

    def denies(self, url: str) -> bool:
        return next(
            (is_closed for prefixes, is_closed in self.rules if url.startswith(prefixes)), False
        )

    def forbidden(self, pages_name_readers: bool) -> list[Condition]:
        found: list[Condition] = []
        opened: list[str] = []
        for prefixes, is_closed in self.rules:
            if not is_closed:
                opened += prefixes
                continue
            earlier = tuple(opened)
            for prefix in (each for each in prefixes if not each.startswith(earlier)):
                but = [Under(each) for each in earlier if each.startswith(prefix)]
                found.append(AllOf([Under(prefix)], but) if but else Under(prefix))
        for place in schema.READER_LISTS if pages_name_readers else ():
            named = Keyword("readers", (f"{place} {name}" for name in self.names))
            found.append(AllOf([Keyword("readers", [place])], [named]))
        return found
