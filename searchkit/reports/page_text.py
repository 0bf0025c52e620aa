"""Shows which text of a page is kept, and what is cut and why."""

from dataclasses import dataclass

from searchkit.config.spider import read_spider_config
from searchkit.extract.document import Document
from searchkit.extract.media_types import HTML_TYPES
from searchkit.index.build import listings, old_editions
from searchkit.index.documents import StoredDocument
from searchkit.logs import counted
from searchkit.store import originals
from searchkit.store.accepted import AcceptedDocuments
from searchkit.store.database import CrawlDb
from searchkit.store.extraction import Extraction
from searchkit.text import editions

BOILERPLATE = "repeated across the site"
REPEATED = "repeats a page that it links to"


@dataclass(frozen=True)
class TextBlock:
    """A paragraph, a heading or the like. `cut` says why it is not searched, if it is not."""

    text: str
    cut: str = ""


def published_text(published: StoredDocument) -> list[TextBlock]:
    return list(map(TextBlock, published.blocks()[1]))


def text_of(db: CrawlDb, published: StoredDocument) -> list[TextBlock]:
    """Read the stored original under today's pages.cnf, which `index` may not have applied yet."""
    accepted = AcceptedDocuments(db)
    found = accepted.version_at(published.url)
    if found is None:
        return published_text(published)
    page = found[0]
    document = stored = Document.unpack(accepted.packed_document(page))
    original = originals.original_of(db, accepted.content_of(page))
    if original and published.type in HTML_TYPES:
        document = Extraction(read_spider_config(db.folder)).read(original[0], lists_cuts=True)
    boilerplate = set(stored.blocks).difference(published.blocks()[1])
    kept = [at for at, text in enumerate(document.blocks) if text not in boilerplate]
    repeats = listings.repeats_in(document, kept, accepted.document(page).listed)
    repeated = repeats.blocks if repeats else set()
    blocks = [(cut.before, 0, TextBlock(cut.text, cut.why)) for cut in document.cuts]
    for at, text in enumerate(document.blocks):
        why = BOILERPLATE if text in boilerplate else REPEATED if at in repeated else ""
        blocks.append((at, 1, TextBlock(text, why)))
    return [block for *_, block in sorted(blocks, key=lambda placed: placed[:2])]


def standing_of(db: CrawlDb, url: str) -> str:
    """Return, in words, whether an indexed page is a listing or of an old version."""
    accepted = AcceptedDocuments(db)
    found = accepted.version_at(url)
    if found is None:
        return ""
    stored = accepted.document(found[0])
    document, remarks = Document.unpack(stored.packed), []
    repeats = listings.repeats_in(document, range(len(document.blocks)), stored.listed)
    if repeats and repeats.is_listing:
        remarks.append(
            f"it is a listing of {counted(repeats.pages, 'page')}, "
            "and the text that it repeats counts for those"
        )
    has_edition = bool(editions.folders_in(url))
    folders = old_editions.folders_of(accepted.addresses_with_copies()) if has_edition else {}
    twin = old_editions.twin_of(accepted, stored, folders)
    if twin and old_editions.is_superseded(document, twin):
        remarks.append(f"it is of an old version, and ranks below {twin.url}")
    return "; ".join(remarks)
