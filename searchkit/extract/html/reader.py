"""Reads HTML and XHTML."""

from searchkit import urls
from searchkit.core.blocks import BODY, HEADINGS, Block
from searchkit.core.walker import Walker
from searchkit.extract.document import Cut, Document
from searchkit.extract.format import Format, Original, ReadOptions
from searchkit.extract.html import content, pagefind, parsing
from searchkit.extract.html.fields import add_fields
from searchkit.extract.html.links import Links, entries_of
from searchkit.extract.html.metadata import alternates_in
from searchkit.extract.html.notes import Notes
from searchkit.extract.media_types import HTML_TYPES

# A `noscript` counts if it has more words than a plea to allow scripts, and most of the page's.
LEAST_NOSCRIPT_WORDS = 12


def read_html(original: Original, options: ReadOptions) -> Document:
    markup = original.text().encode(errors="replace")
    is_marked = pagefind.PREFIX.encode() in markup
    walker, notes, root = parsing.walk(markup, options, is_marked)
    url = original.url
    base = (notes.base and urls.resolve(url, notes.base)) or urls.without_route(url)
    document = _document_of(original, options, base, notes, [walker])
    if not original.is_rendered:
        is_shell = content.is_shell(document, markup)
        if walker.noscript and _says_more(walker.noscript, document, is_shell):
            document = _document_of(original, options, base, notes, [walker.noscript, walker])
        document.is_shell = is_shell
    marked, defaults = {}, {}
    if is_marked and root is not None:
        marked = pagefind.marked_values(root, "meta", "sort", "filter")
        defaults = pagefind.marked_values(root, "default-meta")
        pagefind.describe(document, marked, defaults)
        document.weights = pagefind.weighted_texts(root)
        document.opts_in = root.xpath(f"boolean(//*[@{pagefind.BODY}])")
    add_fields(document, notes.metadata, root, base, options.field_rules, marked, defaults)
    return document


FORMAT = Format(HTML_TYPES, read_html, revision=10, can_be_cut=True)


def _says_more(noscript: Walker, document: Document, is_shell: bool) -> bool:
    texts = (text for text, *_ in noscript.outline.blocks if "javascript" not in text.lower())
    words = len(" ".join(texts).split())
    beside = 0 if is_shell else len(document.words_beyond_title(words))
    return words >= max(LEAST_NOSCRIPT_WORDS, 2 * beside)


def _document_of(
    original: Original, options: ReadOptions, base: str, notes: Notes, walkers: list[Walker]
) -> Document:
    """Return the document of the walkers' blocks, one after the other. The last is the page's."""
    first, page, metadata, url = walkers[0], walkers[-1], notes.metadata, original.url
    document = Document(ids=page.ids)
    # All the routes of an app share the canonical link of its shell.
    canonical = metadata.values.get("canonical")
    if canonical and ("#" not in url or urls.route_of(canonical)):
        document.canonical = (urls.resolve_route if "#" in url else urls.resolve)(base, canonical)
    document.alternates = alternates_in(base, notes.alternates)
    if target := metadata.refresh_target():
        document.refresh = urls.resolve(base, target)

    blocks = [block for walker in walkers for block in walker.outline.blocks]
    zone = content.content_zone(blocks)
    if first is not page and content.content_zone(first.outline.blocks) < zone:
        # It stands beside the page's main content, and takes its place.
        for at, block in enumerate(first.outline.blocks):
            blocks[at] = (*block[:3], zone) if block[3] == BODY else block
    kept = content.kept_blocks(blocks, zone)
    _take_blocks(document, blocks, kept, zone, options.lists_cuts)
    if columns := first.outline.columns:
        document.columns = [(at, columns[n]) for at, n in enumerate(kept) if n in columns]
    metadata.fill(document, url)
    heading = first.outline.first_heading or page.outline.first_heading
    document.title = page.title or metadata.first("og:title") or heading
    emphasis = [(text, tag) for text, tag, where in first.emphasis if where == zone]
    document.emphasis = [text for text, tag in emphasis if tag != "dfn"]
    document.defined = [text for text, tag in emphasis if tag == "dfn"]

    links = Links(document, original, base)
    links.add([link for walker in walkers for link in walker.links], zone)
    links.add_entries(entries_of(first.outline), kept)
    if document.modified is None and notes.times:
        is_list = any(document.kinds[at] in HEADINGS for at, _ in document.entries)
        articles = page.headline_articles
        document.modified = notes.own_date(page.outline.blocks, articles, is_list)
    document.published = metadata.published(document.modified)
    return document


def _take_blocks(
    document: Document, blocks: list[Block], kept: list[int], zone: int, lists_cuts: bool
) -> None:
    if kept:
        texts, kinds, anchors, kept_zones = zip(*map(blocks.__getitem__, kept), strict=True)
        document.blocks, document.anchors = list(texts), list(anchors)
        document.kinds = "".join(kinds)
        document.marked_main = zone > BODY and set(kept_zones) == {zone}
    for passed, at in enumerate(sorted(set(range(len(blocks))) - set(kept)) if lists_cuts else ()):
        text, _, _, block_zone = blocks[at]
        document.cuts.append(Cut(at - passed, text, content.why_cut(block_zone, zone)))
