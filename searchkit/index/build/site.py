"""Surveys the whole site for its average page length, host sizes, boilerplate and popularity.

Each document goes to the workers with what the survey says of it.
"""

import json
import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from searchkit import urls
from searchkit.core.pagerank import LinkGraph
from searchkit.extract.document import Document
from searchkit.index.build import boilerplate, old_editions, translations
from searchkit.index.feed import Accepted, Feed, InboundLinks, Twin
from searchkit.text import editions
from searchkit.text.languages import stemmer_language
from searchkit.workers import Structs, Workers

SAMPLE_SIZE = 80
LEAST_FOLDER = 20
FEW_GROUPS = 4  # which are not worth starting workers for
BATCH_DOCUMENTS = 400
BATCH_BYTES, SMALL_BATCH = 1 << 20, 1 << 18
LISTED_SHARE = 0.1  # a listed document is only compared, which is little work for its size
# Of PageRank:
DAMPING = 0.85
MOST_ROUNDS = 30
CONVERGED = 0.002
# A page with this many times the least rank gets the whole signal.
FULL_RANK = 200


class Surroundings(NamedTuple):
    """What the survey says of the pages in one folder that are in one language."""

    root: str
    repeated: frozenset[int]  # the hashes of their boilerplate
    host_size: int
    average_length: float
    language_folders: translations.Folders
    edition_folders: old_editions.Folders


# A document as a worker gets it, after its id.
Order = tuple[int, Accepted, Surroundings, Twin | None]


class Orders(list[Order]):
    """A batch for a worker."""

    def __reduce__(self) -> tuple[Callable[..., list[Order]], tuple[Sequence[object], ...]]:
        numbers, documents, surroundings, twins = zip(*self, strict=True)
        return _orders_of, (numbers, Structs(Accepted, documents), surroundings, twins)


def _orders_of(*columns: Sequence[Any]) -> list[Order]:
    return list(zip(*columns, strict=True))


@dataclass
class Site:
    """The findings of a survey. They stay as they are until the next full build."""

    average_length: float = 1
    host_sizes: dict[str, int] = field(default_factory=dict)
    repeated: dict[str, list[int]] = field(default_factory=dict)  # by group
    edition_folders: old_editions.Folders = field(default_factory=dict)
    language_folders: translations.Folders = field(default_factory=dict)

    def repeated_at(self, url: str, language: str, roots: list[str]) -> frozenset[int]:
        """Return the hashes of the boilerplate that a page at this URL may have."""
        groups = groups_of(url, language, roots)
        return frozenset().union(*(self.repeated.get(group, ()) for group in groups))

    def dumps(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def loads(cls, text: str) -> "Site":
        return cls(**json.loads(text))


def root_of(url: str, roots: list[str]) -> str:
    """Return the longest crawled root that the URL lies under, or else its host's root."""
    above = (root for root in roots if url.startswith(root))
    return max(above, key=len, default=urls.origin_of(url) + "/")


def groups_of(url: str, language: str, roots: list[str]) -> list[str]:
    """Return the groups of pages that may share this page's template.

    They are the pages of its root, those of them in its language, and those of its top folder.
    """
    root = root_of(url, roots)
    folder, slash, _ = url[len(root) :].partition("?")[0].partition("/")
    groups = [root, f"{root} {stemmer_language(language)}"]
    return [*groups, f"{root}{folder}/"] if slash else groups


def _folder_of(url: str) -> str:
    """Return as much of an address as its groups depend on."""
    return url[: url.rindex("/") + 1]


def survey(feed: Feed, workers: Workers) -> Site:
    roots = feed.roots
    members: defaultdict[str, array[int]] = defaultdict(lambda: array("q"))
    hosts: defaultdict[str, int] = defaultdict(int)
    by_folder: Counter[tuple[str, str]] = Counter()  # and by language
    total_length = 0

    @lru_cache(64)
    def lists_at(folder: str, language: str) -> list["array[int]"]:
        return [members[group] for group in groups_of(folder, language, roots)]

    for page, url, host, language, length in feed.outlines():
        total_length += length
        hosts[host] += 1
        place = _folder_of(url), language
        by_folder[place] += 1
        for pages in lists_at(*place):
            pages.append(page)
    samples = {
        group: tuple(pages[:: -(-len(pages) // SAMPLE_SIZE)])
        for group, pages in members.items()
        if len(pages) >= (LEAST_FOLDER if _is_folder(group, roots) else boilerplate.LEAST_PAGES)
    }
    distinct = list(dict.fromkeys(samples.values()))
    packed = ([feed.packed_document(page) for page in sample] for sample in distinct)
    found = (
        map(_repeated, packed) if len(distinct) <= FEW_GROUPS else workers.map(_repeated, packed)
    )
    by_sample = dict(zip(distinct, found, strict=True))
    repeated = {group: by_sample[sample] for group, sample in samples.items()}
    average_length = max(total_length / max(feed.count, 1), 1)
    has_editions = any(editions.folders_in(folder) for folder, _ in by_folder)
    folders = old_editions.folders_of(feed.addresses_with_copies()) if has_editions else {}
    languages = translations.folders_of(by_folder)
    return Site(average_length, dict(hosts), repeated, folders, languages)


def _is_folder(group: str, roots: list[str]) -> bool:
    return " " not in group and root_of(group, roots) != group


def _repeated(sample: Iterable[bytes]) -> list[int]:
    return sorted(boilerplate.repeated_in(map(Document.unpack, sample)))


def batches(
    feed: Feed, site: Site, pages: Sequence[int], first_id: int, most: int = BATCH_DOCUMENTS
) -> Iterator[list[Order]]:
    """Yield the pages' documents in batches for the workers, numbered from `first_id`."""

    @lru_cache(64)  # neighbours share one, which is then handed over once
    def surroundings(folder: str, language: str) -> Surroundings:
        return Surroundings(
            root_of(folder, feed.roots),
            site.repeated_at(folder, language, feed.roots),
            site.host_sizes.get(urls.host_of(folder), 0),
            site.average_length,
            site.language_folders,
            site.edition_folders,
        )

    batch, size = Orders(), 0.0
    for number, new in enumerate(feed.documents(pages), first_id):
        twin = old_editions.twin_of(feed, new, site.edition_folders)
        batch.append((number, new, surroundings(_folder_of(new.url), new.language), twin))
        size += len(new.packed)
        for other in (*new.listed, *new.quotable, *new.copies):
            size += LISTED_SHARE * len(other[-1] or b"")
        # The last batches are smaller, so that the workers finish together.
        is_last = 4 * len(batch) > first_id + len(pages) - number and size > SMALL_BATCH
        if len(batch) >= most or size >= BATCH_BYTES or is_last:
            yield batch
            batch, size = Orders(), 0
    if batch:
        yield batch


def is_small(batch: list[Order]) -> bool:
    """Return True if a batch is not worth starting workers for."""
    return sum(len(new.packed) for _, new, _, _ in batch) <= SMALL_BATCH


class PageGraph:
    """The links between pages of crawl.db, which it numbers from 1 in the order given."""

    def __init__(self, pages: Sequence[int]) -> None:
        self.pages = pages
        self.numbers = array("I", [0]) * (max(pages, default=0) + 1)
        for number, page in enumerate(pages, 1):
            self.numbers[page] = number
        self._graph = LinkGraph()
        self._graph.add([])  # there is no document 0

    def add(self, links: InboundLinks) -> None:
        """Add the next page."""
        self._graph.add(map(self.numbers.__getitem__, links.pages()) if links.sources else ())

    def popularity(self) -> bytes:
        """Return a byte for each number: its rank on a logarithmic scale."""
        ranks = self._graph.ranks(DAMPING, MOST_ROUNDS, CONVERGED)
        return bytes(round(255 * min(math.log(rank, FULL_RANK), 1)) for rank in ranks)
