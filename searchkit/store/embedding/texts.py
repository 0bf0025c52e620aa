"""Says which texts of a page the model reads."""

import hashlib
from itertools import islice

from searchkit.index.documents import StoredDocument
from searchkit.store.embedding.stored import DIGEST_SIZE
from searchkit.text.names import segments

MOST_PASSAGES = 400  # of one page


def texts_of(document: StoredDocument, most: int = MOST_PASSAGES) -> tuple[list[str], list[str]]:
    """Return the texts of the first passages, and the heading of each unless all have the same."""
    title = " ".join(segments(document.title)[:2]) if len(document.title) > 80 else document.title
    texts, headings = [], []
    document = document.copy()
    document.is_withheld = lambda _: True  # a quote must not find its page for every user
    for passage in islice(document.all_passages(), most):
        labels = [
            heading
            for heading in (title, passage.title)
            if heading and heading != passage.blocks[0]
        ]
        texts.append(". ".join([*labels, " ".join(passage.blocks)]))
        headings.append(passage.title or title or texts[0])
    return texts, headings if len(set(headings)) > 1 else []


def digest_of(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=DIGEST_SIZE).digest()
