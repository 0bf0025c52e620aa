"""Surveys the whole site for its average page length, host sizes and boilerplate."""

import json
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

from searchkit import urls
from searchkit.crawl.db.accepted import AcceptedDocuments
from searchkit.extract.document import Document
from searchkit.index.build import boilerplate, versions
from searchkit.text.languages import stemmer_language
from searchkit.workers import Workers

SAMPLE_SIZE = 80
LEAST_FOLDER = 20


@dataclass
class Site:
    """The findings of a survey. They stay as they are until the next full build."""

    average_length: float = 1
    host_sizes: dict[str, int] = field(default_factory=dict)
    repeated: dict[str, list[int]] = field(default_factory=dict)  # by group
    version_folders: versions.Folders = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._last: tuple[tuple[str, ...], frozenset[int]] = (), frozenset()

    def repeated_at(self, url: str, language: str, roots: list[str]) -> frozenset[int]:
        """Return the hashes of the boilerplate that a page at this URL may have."""
        groups = tuple(groups_of(url, language, roots))
        if groups != self._last[0]:  # neighbours share one set, which is then handed over once
            self._last = groups, frozenset().union(*(self.repeated.get(e, ()) for e in groups))
        return self._last[1]

    def dumps(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def loads(cls, text: str) -> "Site":
        return cls(**json.loads(text))


def root_of(url: str, roots: list[str]) -> str:
    """Return the longest crawled root that the URL lies under, or else its host's root."""
    own = (root for root in roots if url.startswith(root))
    return max(own, key=len, default=urls.origin_of(url) + "/")


def groups_of(url: str, language: str, roots: list[str]) -> list[str]:
    """Return the groups of pages that may share this page's template.

    They are the pages of its root, those of them in its language, and those of its top folder.
    """
    root = root_of(url, roots)
    folder, slash, _ = url[len(root) :].partition("?")[0].partition("/")
    return [root, f"{root} {stemmer_language(language)}", *[f"{root}{folder}/"] * len(slash)]


def survey(accepted: AcceptedDocuments, workers: Workers) -> Site:
    roots = accepted.roots
    members: defaultdict[str, array[int]] = defaultdict(lambda: array("q"))
    hosts: defaultdict[str, int] = defaultdict(int)
    total_length = 0
    for page, url, language, length in accepted.outlines():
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
    packed = ([accepted.packed_document(page) for page in sample] for sample in samples.values())
    repeated = dict(zip(samples, workers.map(_repeated, packed), strict=True))
    average_length = max(total_length / max(accepted.count, 1), 1)
    folders = versions.folders_of(accepted.addresses_with_copies())
    return Site(average_length, dict(hosts), repeated, folders)


def _is_folder(group: str, roots: list[str]) -> bool:
    return " " not in group and root_of(group, roots) != group


def _repeated(sample: Iterable[bytes]) -> list[int]:
    return sorted(boilerplate.repeated_in(map(Document.unpack, sample)))
