"""Surveys the whole site for its average page length, host sizes and boilerplate.

Each document goes to the workers with what the survey says of it.
"""

import json
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field

from searchkit import urls
from searchkit.extract.document import Document
from searchkit.index.build import boilerplate, old_editions, translations
from searchkit.index.feed import Feed, NewDocument
from searchkit.text.languages import stemmer_language
from searchkit.workers import Workers

SAMPLE_SIZE = 80
LEAST_FOLDER = 20
BATCH_DOCUMENTS = 400
BATCH_BYTES = 1 << 20
LISTED_SHARE = 0.1  # a listed document is only compared, which is little work for its size


@dataclass
class Site:
    """The findings of a survey. They stay as they are until the next full build."""

    average_length: float = 1
    host_sizes: dict[str, int] = field(default_factory=dict)
    repeated: dict[str, list[int]] = field(default_factory=dict)  # by group
    edition_folders: old_editions.Folders = field(default_factory=dict)
    language_folders: translations.Folders = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._last: tuple[tuple[str, ...], frozenset[int]] = (), frozenset()

    def repeated_at(self, url: str, language: str, roots: list[str]) -> frozenset[int]:
        """Return the hashes of the boilerplate that a page at this URL may have."""
        groups = tuple(groups_of(url, language, roots))
        if groups != self._last[0]:  # neighbours share one set, which is then handed over once
            self._last = (
                groups,
                frozenset().union(*(self.repeated.get(group, ()) for group in groups)),
            )
        return self._last[1]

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
    return [root, f"{root} {stemmer_language(language)}", *[f"{root}{folder}/"] * len(slash)]


def survey(feed: Feed, workers: Workers) -> Site:
    roots = feed.roots
    members: defaultdict[str, array[int]] = defaultdict(lambda: array("q"))
    hosts: defaultdict[str, int] = defaultdict(int)
    total_length = 0
    for page, url, language, length in feed.outlines():
        total_length += length
        hosts[urls.host_of(url)] += 1
        groups = groups_of(url, language, roots)
        for group in groups:
            members[group].append(page)
    samples = {
        group: pages[:: -(-len(pages) // SAMPLE_SIZE)]
        for group, pages in members.items()
        if len(pages) >= (LEAST_FOLDER if _is_folder(group, roots) else boilerplate.LEAST_PAGES)
    }
    packed = ([feed.packed_document(page) for page in sample] for sample in samples.values())
    repeated = dict(zip(samples, workers.map(_repeated, packed), strict=True))
    average_length = max(total_length / max(feed.count, 1), 1)
    folders = old_editions.folders_of(feed.addresses_with_copies())
    languages = translations.folders_of((url, language) for _, url, language, _ in feed.outlines())
    return Site(average_length, dict(hosts), repeated, folders, languages)


def _is_folder(group: str, roots: list[str]) -> bool:
    return " " not in group and root_of(group, roots) != group


def _repeated(sample: Iterable[bytes]) -> list[int]:
    return sorted(boilerplate.repeated_in(map(Document.unpack, sample)))


def batches(
    feed: Feed, site: Site, pages: Iterable[int], first_id: int
) -> Iterator[list[NewDocument]]:
    """Yield the pages' documents in batches for the workers, numbered from `first_id`."""
    batch, size = [], 0.0
    for number, page in enumerate(pages, first_id):
        new = feed.document(page)
        new.id, new.root = number, root_of(new.url, feed.roots)
        new.repeated = site.repeated_at(new.url, new.language, feed.roots)
        new.host_size, new.average_length = site.host_sizes.get(new.host, 0), site.average_length
        new.twin = old_editions.twin_of(feed, new, site.edition_folders)
        new.language_folders = site.language_folders
        batch.append(new)
        compared = (other[-1] or b"" for other in (*new.listed, *new.quotable, *new.copies))
        size += len(new.packed) + LISTED_SHARE * sum(map(len, compared))
        if len(batch) >= BATCH_DOCUMENTS or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
