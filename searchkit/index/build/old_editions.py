"""Finds a site's edition folders, and the pages that a more current edition has too."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from searchkit.extract.document import Document
from searchkit.index.feed import Accepted, Feed, Twin
from searchkit.text import editions
from searchkit.text.fields import PRICE

# Plain numbers also name years, pages and products. Editions have so many paths in common.
LEAST_SHARED_PATHS = 3
MOST_EDITIONS, MOST_NUMBERED = 500, 30
LEAST_LIKENESS = 0.5
COMPARED_BLOCKS = 300
DEMOTION = 0.35  # the share of its score that a page of an older edition loses

Folders = dict[str, list[str]]  # by the address above them, the most current first


def folders_of(addresses: Iterable[str]) -> Folders:
    paths: defaultdict[str, defaultdict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for url in addresses:
        for above, folder, below in editions.folders_in(url):
            if len(paths[above]) <= MOST_EDITIONS:
                paths[above][folder].add(hash(below))
    found: Folders = {}
    for above, by_edition in paths.items():
        if not 1 < len(by_edition) <= MOST_EDITIONS:
            continue
        ordered = sorted(by_edition, key=lambda folder: editions.age_of(editions.name_of(folder)))
        least = LEAST_SHARED_PATHS if all(map(str.isdigit, ordered)) else 1
        holders = Counter(path for editions in by_edition.values() for path in editions)
        if sum(count > 1 for count in holders.values()) >= least:
            found[above] = ordered
    return found


def edition_of(url: str, document: Document, folders: Folders) -> str:
    """Return the folder of a manual's edition that a page is in, such as `v3.2`, if any."""
    for above, folder, _ in (
        editions.folders_in(url) if folders and PRICE not in document.fields else ()
    ):
        if folder in folders.get(above, ()) and _are_of_a_manual(above, folders[above]):
            return folder
    return ""


def _are_of_a_manual(above: str, folders: list[str]) -> bool:
    """Years, months and products' numbers may have paths in common too, and are other pages."""
    if not all(map(str.isdigit, folders)):
        return True
    are_low = all(len(folder) < 3 and (folder[0] != "0") for folder in folders)
    return are_low and len(folders) <= MOST_NUMBERED and not re.search(r"/\d{4}/$", above)


def is_same_page(document: Document, twin: Twin | None) -> bool:
    """Return True if a page is one result with its twin, although it may have been rewritten."""
    return not twin or document.title == Document.unpack(twin.packed).title


def twin_of(feed: Feed, document: Accepted, folders: Folders) -> Twin | None:
    """Return the page at the same path in the most current edition that has one."""
    for above, folder, below in editions.folders_in(document.url) if folders else ():
        ordered = folders.get(above, [])
        for other in ordered[: ordered.index(folder)] if folder in ordered else ():
            packed = feed.packed_at(url := above + other + below)
            if packed and packed != document.packed:
                return Twin(editions.name_of(folder), url, packed)
    return None


def is_superseded(document: Document, twin: Twin) -> bool:
    first, second = _words(document), _words(Document.unpack(twin.packed))
    return len(first & second) >= LEAST_LIKENESS * len(first | second)


def _words(document: Document) -> set[str]:
    text = " ".join([document.title, *document.blocks[:COMPARED_BLOCKS]])
    return set(re.findall(r"[^\W\d]+", text.lower()))
