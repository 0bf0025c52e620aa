"""Learns which query parameters give nothing new, so that a crawl stops following them.

A link that keeps the path *varies* its page, as a filter, a sort order and a pager do. A chain of
such links starts at a *root*. The addresses that differ from their root in the same parameters are
one *form*, and a form is idle after a run of pages with no text and no item that is new to the
crawl. One control alone is given long, and a pager for as long as it turns up other items. Controls
that are combined are given up soon, with all that add more to them.

A link from another path is the author's own choice, and is left only if all like it gave copies.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations

from searchkit import urls

# So many pages in a row may give nothing:
PATIENCE_WITH_TEXT = 300  # of a form that has given pages with a text of their own
PATIENCE_ALONE = 60
PATIENCE_COMBINED = 6
PATIENCE_WITH_COPIES = 12
FIRST_TRIES = 3  # a parameter is tried so often, whatever stands beside it
REMEMBERED = 200_000
_NEVER = -1

Names = tuple[str, ...]
FormKey = tuple[str, Names]  # with the root for one control, and the origin for several


def _pairs(url: str) -> list[str]:
    return [pair for pair in urls.without_route(url).partition("?")[2].split("&") if pair]


def _names(pairs: Iterable[str]) -> Names:
    return tuple(sorted(pair.partition("=")[0] for pair in pairs))


def _added(url: str, other: str) -> set[str]:
    """Return the pairs that `url` adds to another address, or changes in it."""
    return set(_pairs(url)).difference(_pairs(other))


def without_query(url: str) -> str:
    return url.partition("?")[0]


def varies(url: str, referrer: str) -> bool:
    return without_query(url) == without_query(referrer)


def is_control(url: str, referrer: str) -> bool:
    """Return True if a link looks like a filter or a pager, and not like an item."""
    return varies(url, referrer) and len(_added(url, referrer)) <= 1


@dataclass(frozen=True)
class Outcome:
    """What a page with parameters gave."""

    has_own_text: bool  # that no other page had
    has_new_items: bool  # it links to a path that the crawl did not know
    items: set[str]  # what it links to, apart from its menus and controls
    copy_of: str | None  # the same path with fewer parameters, if the page only repeats that


@dataclass
class _Form:
    patience: int
    fruitless: int = 0
    texts: int = 0  # how many of its pages had a text of their own
    listed: set[int] = field(default_factory=set)  # the items on the pages of one control
    step: int = 0  # the most that one page added to those

    @property
    def is_idle(self) -> bool:
        return self.fruitless >= (PATIENCE_WITH_TEXT if self.has_texts else self.patience)

    @property
    def has_texts(self) -> bool:
        return self.texts >= FIRST_TRIES and self.texts > self.fruitless // PATIENCE_WITH_COPIES

    def turns_page(self, items: set[str]) -> bool:
        """Return True if these items are mostly others than before, as on a real pager."""
        more = set(map(hash, map(_item_of, items))) - self.listed
        self.step = max(self.step, len(more)) if self.listed else 0
        self.listed |= more
        return 2 * len(more) > max(self.step, 2)


def _item_of(url: str) -> str:
    """Return an address without any other that it carries, as a link to a login page does."""
    pairs = (pair for pair in _pairs(url) if "%2F" not in pair and "/" not in pair)
    return "&".join([without_query(url), *pairs])


class Parameters:
    """What one crawl has learned. A resumed crawl learns it again, in a few pages."""

    def __init__(self) -> None:
        self._varied: dict[str, tuple[str, FormKey]] = {}  # by address: its root and its form
        self._forms: dict[FormKey, _Form] = {}
        self._fruitful: set[str] = set()
        self._tries: Counter[tuple[str, str]] = Counter()  # by origin and name
        # How many pages were copies, or _NEVER once one was not:
        self._copies_by_name: Counter[tuple[str, str, bool]] = Counter()
        self._copies_by_path: Counter[FormKey] = Counter()

    def _place(self, url: str, parent: str) -> tuple[str, FormKey]:
        """Return the root and the form of an address that varies its parent."""
        root, (owner, before) = self._varied.get(parent, (parent, (parent, ())))
        names = _names(_added(url, root))
        is_alone = len(names) < 2 or parent == root or (owner == root and names == before)
        return root, (root if is_alone else urls.origin_of(url), names)

    def learn(self, url: str, parent: str, outcome: Outcome) -> bool:
        """Note what a page gave. Return True if that woke an idle form."""
        if len(self._varied) + len(self._copies_by_path) > REMEMBERED:
            for table in (self._varied, self._forms, self._fruitful, self._copies_by_path):
                table.clear()
        self._count_copies(url, parent, outcome)
        is_fruitful = outcome.has_own_text or outcome.has_new_items
        if not varies(url, parent):
            key = (without_query(url), _names(_pairs(url)))
            is_first = key not in self._copies_by_path  # which is new, whatever the others are
            count = self._copies_by_path[key]
            self._copies_by_path[key] = (
                0 if is_first else _NEVER if is_fruitful or count == _NEVER else count + 1
            )
            return is_fruitful and count >= PATIENCE_WITH_COPIES
        self._varied[url] = root, key = self._place(url, parent)
        form = self._forms.setdefault(
            key, _Form(PATIENCE_ALONE if key[0] == root else PATIENCE_COMBINED)
        )
        turns_page = key[0] == root and not outcome.has_own_text and form.turns_page(outcome.items)
        form.fruitless += 1
        has_woken = (is_fruitful or turns_page) and self.credit(url, outcome.has_new_items)
        if outcome.has_own_text and not is_control(url, parent):  # it is a page in its own right
            del self._varied[url]
        form.texts += outcome.has_own_text and (key[0] == root or not is_control(url, parent))
        return has_woken

    def _count_copies(self, url: str, parent: str, outcome: Outcome) -> None:
        origin, is_variation = urls.origin_of(url), varies(url, parent)
        needless = _names(_added(url, outcome.copy_of)) if outcome.copy_of else ()
        for name in _names(_added(url, parent) if is_variation else _pairs(url)):
            self._tries[origin, name] += 1
            count = self._copies_by_name[key := (origin, name, is_variation)]
            self._copies_by_name[key] = (
                count + 1 if name in needless and count != _NEVER else _NEVER
            )

    def credit(self, url: str, led_to_news: bool = True) -> bool:
        """Note that a page was worth its fetch. Return True if its form was idle."""
        if url not in self._varied:
            return False
        form = self._forms[self._varied[url][1]]
        was_idle, form.fruitless = form.is_idle, 0
        if led_to_news:
            self._fruitful.add(url)
        return was_idle

    def without_needless(self, url: str, parent: str) -> tuple[str, Names]:
        """Return an address without the parameters that only ever gave copies, and those."""
        origin, is_variation, pairs = urls.origin_of(url), varies(url, parent), _pairs(url)
        counts = (self._copies_by_name[origin, _names([pair])[0], is_variation] for pair in pairs)
        needless = [
            pair for pair, count in zip(pairs, counts, strict=True) if count >= PATIENCE_WITH_COPIES
        ]
        kept = "&".join(pair for pair in pairs if pair not in needless)
        return f"{without_query(url)}?{kept}".removesuffix("?"), _names(needless)

    def idle_in(self, url: str, parent: str) -> Names:
        """Return the parameters for which this link is not worth following, if any."""
        if not varies(url, parent):
            names = _names(_pairs(url))
            return (
                names
                if self._copies_by_path[without_query(url), names] >= PATIENCE_WITH_COPIES
                else ()
            )
        step, origin = _added(url, parent), urls.origin_of(url)
        if any(self._tries[origin, name] < FIRST_TRIES for name in _names(step)):
            return ()
        # A list that gave new items may have more on its next page, under any filter.
        if parent in self._fruitful and any(pair.partition("=")[2].isdigit() for pair in step):
            return ()
        owner, names = self._place(url, parent)[1]
        of_form = self._forms.get((owner, names))
        if of_form and (of_form.is_idle or of_form.has_texts):
            return names if of_form.is_idle else ()
        parts = (part for size in (2, 3) for part in combinations(names[:12], size))
        forms = ((part, self._forms.get((owner, part))) for part in parts if owner == origin)
        return next((part for part, form in forms if form and form.is_idle), ())
