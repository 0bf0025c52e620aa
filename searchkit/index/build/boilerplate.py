"""Finds the blocks that a site repeats on page after page, and cuts them from a page."""

from collections import Counter
from collections.abc import Iterable, Set

from searchkit.core import blocks
from searchkit.core.hashes import hash_of as hash_of
from searchkit.extract.document import Document
from searchkit.text import names
from searchkit.text.fields import IMAGE, Values

LEAST_PAGES = 4
LEAST_PAGES_OF_A_LOGO = 20
LEAST_SHARE = 0.4
# Plain text needs a larger share: half of a site's job offers may end with the same town.
LEAST_TEXT_SHARE = 0.8
# In the middle of a page a short repeated block is a label, such as "Example", and stays.
LONGEST_LABEL = 60


def _hashes_of(texts: list[str]) -> Iterable[int]:
    return map(hash_of, texts)


def _title_hash(segment: str) -> int:
    return hash_of("\ttitle " + segment)


def _image_hash(address: object) -> int:
    return hash_of(f"\timage {address}")


def repeated_in(sample: Iterable[Document]) -> set[int]:
    """Return the hashes of the blocks, title segments and images that the sample's pages repeat."""
    counts: Counter[int] = Counter()
    pictures = counts.copy()
    links: set[int] = set()
    size = 0
    for document in sample:
        size += 1
        counts.update(set(_hashes_of(document.blocks)))
        pairs = zip(document.kinds, document.blocks, strict=True)
        links.update(hash_of(text) for kind, text in pairs if kind == blocks.LINK)
        counts.update(set(map(_title_hash, names.segments(document.title))))
        pictures.update(_image_hash(image) for image in document.fields.get(IMAGE, ()))
    least = max(LEAST_PAGES_OF_A_LOGO, size * LEAST_TEXT_SHARE)
    return {digest for digest, count in pictures.items() if count >= least} | {
        digest
        for digest, count in counts.items()
        if count >= max(LEAST_PAGES, size * (LEAST_SHARE if digest in links else LEAST_TEXT_SHARE))
    }


def own_title(title: str, repeated: Set[int]) -> str:
    """Return the title without its repeated segments, such as the site's name."""
    parts = names.segments(title)
    if len(parts) == 1:
        return title
    return " — ".join(part for part in parts if _title_hash(part) not in repeated) or title


def own_fields(document: Document, repeated: Set[int]) -> dict[str, Values]:
    """Return the fields without an image that is only the site's logo."""
    if IMAGE not in document.fields:
        return document.fields
    images = [image for image in document.fields[IMAGE] if _image_hash(image) not in repeated]
    return {name: values for name, values in (document.fields | {IMAGE: images}).items() if values}


def own_blocks(document: Document, repeated: Set[int]) -> list[int]:
    """Return the indexes of the blocks that are not boilerplate."""
    kinds, count = document.kinds, len(document.blocks)
    repeats = list(map(repeated.__contains__, _hashes_of(document.blocks)))
    if not any(repeats):
        return list(range(count))
    first = _frame_length(range(count), kinds, repeats)
    end = count - _frame_length(range(count - 1, first - 1, -1), kinds, repeats)
    kept = [at for at in range(first, end) if not (repeats[at] and _is_stray(document, at))]
    if _has_text(kinds, kept):
        return kept
    kept = [at for at in range(count) if not repeats[at]]
    if _has_text(kinds, kept):
        return kept
    # Pages may differ only in a table cell or a heading. What they share is then their text.
    return [at for at in range(count) if not (repeats[at] and kinds[at] == blocks.LINK)]


def _is_stray(document: Document, at: int) -> bool:
    """Return True if this repeated block is boilerplate even in the middle of a page."""
    kind = document.kinds[at]
    if document.marked_main or kind == blocks.CODE:
        return False
    return kind == blocks.LINK or len(document.blocks[at]) > LONGEST_LABEL


def _has_text(kinds: str, kept: list[int]) -> bool:
    return any(kinds[at] not in blocks.HEADINGS for at in kept)


def _frame_length(inwards: range, kinds: str, repeats: list[bool]) -> int:
    """Return how many blocks at one edge of a page are its header or footer.

    These are repeated blocks, and up to two other links or cells between repeated links.
    """
    length = unrepeated = 0
    for passed, at in enumerate(inwards, 1):
        if repeats[at] and (not unrepeated or kinds[at] == blocks.LINK):
            length, unrepeated = passed, 0
        elif unrepeated < 2 and kinds[at] in (blocks.LINK, blocks.ROW, blocks.CELL):
            unrepeated += 1
        else:
            break
    return length
