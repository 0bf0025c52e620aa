"""Writes a search that needs only a file server, from a published index."""

import os
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from searchkit.config.categories import read_categories
from searchkit.config.searchd import SearchConfig
from searchkit.crawl.updating import CrawlReport
from searchkit.index import schema
from searchkit.index.conditions import AllOf, Keyword, Marked
from searchkit.index.sqlite.reader import SqliteReader
from searchkit.layout import IndexFolder
from searchkit.search import matching
from searchkit.search.curation import signed_terms
from searchkit.search.facets import tabs_of, usual_facets
from searchkit.search.query.kinds import Kinds
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.terms import QueryTerms
from searchkit.search.query.tree import Words
from searchkit.search.score.signals import BOOST, LOSSES, Signals
from searchkit.search.score.tuned import BONUS_UNIT
from searchkit.search.searcher import Searcher
from searchkit.static import columns, output, pages, texts
from searchkit.static.dictionary import FIELDS, Dictionary, Stemming
from searchkit.static.selection import Selection
from searchkit.store.indexing import Progress
from searchkit.store.sources import SourceRecord
from searchkit.text.fields import SOURCE, value_key
from searchkit.text.languages import ALIASES, ENGLISH_SPELLINGS, is_english, stop_words
from searchkit.workers import Workers, core_count

MOST_FILES = 20_000  # of a whole site, on Cloudflare Pages
SPARE_FILES = 1_000
SMALLEST_PIECE = 8_192
BYTES_A_POSITION = 13  # of text, lists and dictionary together
LEAST_FOR_WORKER = 100_000  # positions, from which a second process writes the texts


@dataclass
class StaticSearch:
    """What `static` wrote: how many pages can be found, in how many files and bytes."""

    folder: str
    pages: int
    files: int
    size: int
    closed: int  # pages that are left out because a visitor may not find them,
    unmarked: int  # because only others have data-pagefind-body,
    unreachable: int  # or because they are files outside the site
    embedded: int = 0  # passages that no cache had a vector for
    crawl: CrawlReport | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Semantic:
    model: str | bool  # True is one that suits
    cache: Path
    progress: Progress


def export(
    searcher: Searcher, site: SourceRecord | None, folder: Path, semantic: Semantic | None
) -> StaticSearch:
    """`site` is the crawled folder that is to be served, if there is one."""
    public = searcher.for_user("")
    selection = Selection(searcher.index, public.index, site.base if site else "")
    positions = sum(document.passage_starts()[-1] + 40 for document in selection.headers)
    room, embedded = _room(site, folder), None
    if semantic and any(document.passages for document in selection.headers):
        from searchkit.static import embedding, meaning

        embedded = embedding.embed(selection, semantic.model, semantic.cache, semantic.progress)
    size = _piece_size(positions, room)

    reader = searcher.index.reader
    assert isinstance(reader, SqliteReader)
    spoken = Counter(code for page in selection.headers for code in page.listed_languages)
    with output.writing(folder) as files, Workers(1) as worker:
        texts_job = None
        if positions > LEAST_FOR_WORKER and core_count() > 1:
            job = (searcher.folder, searcher.config, selection.base, public.index.stamp)
            texts_job = worker.submit(_write_texts, *job, folder, size)
        dictionary = Dictionary(selection, reader.segments, files, size)
        manifest = {
            "root": _way_to(site, folder),
            "pages": len(selection.numbers),
            "dictionary": dictionary.write(searcher.config.shares),
            "fields": (fields := columns.write_fields(selection, files)),
            "facets": [name for name in usual_facets(public.index) if name in fields],
            "tabs": _tabs(selection),
            "categories": [category.path for category in read_categories(searcher.folder)],
            "dates": columns.write_dates(selection, files),
            "families": columns.write_families(selection, files),
            "languages": [code for code, _ in spoken.most_common()],
            "languageAliases": ALIASES,
            "lanes": {name: 2 * schema.NUMBER_OF[name] for name in FIELDS},
            "stopWords": sorted(public.lexicon.stop_words),
            "shortestPrefix": searcher.config.shortest_prefix,
        }
        most = columns.MOST_RELATED + max(_family_sizes(selection), default=1)
        alike = (dictionary.rare_terms.most_like(page, most) for page in selection.numbers.values())
        manifest["addresses"] = columns.write_addresses(
            selection, files, meaning.most_like(embedded.pages, most) if embedded else alike
        )
        facts = output.as_json(_facts(selection, public.lexicon, dictionary.stemming))
        manifest["site"] = files.piece(facts + b"\0" + _by_page(selection, reader))
        if texts_job and (written := texts_job.result()):
            manifest["texts"] = written[0]
            files.sizes.update(written[1])
        else:
            manifest["texts"] = texts.write(selection, files, size)
        if embedded:
            files.finish()
            left = max(room - len(files.sizes), 0) + SPARE_FILES // 2
            manifest["meaning"] = meaning.write(embedded, files, left, public.lexicon.stop_words)
        files.switch(pages.own_files(manifest))
    counts = len(selection.numbers), len(files.sizes), sum(files.sizes.values())
    closed = searcher.count - public.count
    left_out = closed, selection.unmarked, selection.unreachable
    return StaticSearch(str(folder), *counts, *left_out, embedded.new_passages if embedded else 0)


def _family_sizes(selection: Selection) -> Iterable[int]:
    keys = (document.translation_key for document in selection.headers)
    return Counter(filter(None, keys)).values()


def _write_texts(
    index: IndexFolder, config: SearchConfig, base: str, stamp: str, folder: Path, size: int
) -> tuple[list[list[Any]], dict[Path, int]] | None:
    """Return their table and their files' sizes; None if the public view is no longer the same."""
    with Searcher(index, config) as searcher, ThreadPoolExecutor(output.WRITERS) as writers:
        public = searcher.for_user("").index
        if public.stamp != stamp:
            return None
        files = output.Output(folder, writers)
        table = texts.write(Selection(searcher.index, public, base), files, size)
        files.finish()
    return table, files.sizes


def _way_to(site: SourceRecord | None, folder: Path) -> str:
    """Return the site's top as a relative address. A search outside it is to be put right below."""
    top = Path(site.address).resolve() if site else None
    is_inside = top and folder.resolve().is_relative_to(top)
    return (
        "../" * (len(folder.resolve().relative_to(top).parts) if top and is_inside else 1) or "./"
    )


def _room(site: SourceRecord | None, folder: Path) -> int:
    """Return how many files keep the site within the limit, if it can stay there at all."""
    walk = os.walk(site.address) if site else ()
    taken = sum(
        len(names)
        for path, _, names in walk
        if not Path(path).resolve().is_relative_to(folder.resolve())
    )
    room = MOST_FILES - SPARE_FILES - taken
    return room if room > SPARE_FILES else MOST_FILES - SPARE_FILES


def _piece_size(positions: int, room: int) -> int:
    return max(SMALLEST_PIECE, -(-BYTES_A_POSITION * positions // room // 2_048) * 2_048)


def _facts(selection: Selection, lexicon: Lexicon, stemming: Stemming) -> dict[str, Any]:
    bonuses = selection.index.bonuses.items()
    return {
        "shares": lexicon.config.shares | {"meaning": lexicon.config.meaning_share},
        "languages": [
            {
                "name": language,
                "endings": stemming.endings(number),
                "stopTerms": sorted({*lexicon.stop_terms(language), *stop_words(language)}),
                "hasCompounds": lexicon.analysers[language].has_compounds,
            }
            for number, language in enumerate(stemming.languages)
        ],
        "filler": sorted(lexicon.filler),
        "spellings": ENGLISH_SPELLINGS if any(map(is_english, stemming.languages)) else [],
        "synonyms": _synonyms(selection, lexicon),
        "products": _products(selection, lexicon),
        "boosts": _boosts(selection, lexicon),
        "pins": _pins(selection, lexicon),
        "bonuses": {
            selection.numbers[document]: bonus / BONUS_UNIT
            for document, bonus in sorted(bonuses)
            if document in selection.numbers
        },
    }


def _tabs(selection: Selection) -> list[str]:
    """A label that only pages have which are not exported gets no tab."""
    index = selection.index
    held = index.counts(selection.matches, "value", f"{SOURCE}=")
    labels = [label for label in tabs_of(index) if value_key(SOURCE, label) in held]
    return labels if len(labels) > 1 else []


def _products(selection: Selection, lexicon: Lexicon) -> str:
    """Return a 1 for each product whose kind is read, and a 0 for any other page of a shop."""
    index = selection.index
    if not index.select(AllOf([selection.matches, Keyword(schema.FLAGS, [schema.PRODUCT])])):
        return ""
    products = set(index.select(Marked(Kinds(lexicon, []).product, "demotion")))
    return "".join(str(int(page in products)) for page in selection.numbers)


def _boosts(selection: Selection, lexicon: Lexicon) -> list[float]:
    """Return what the Boosts add to each page's score; nothing if there is none."""
    if not lexicon.config.boosts:
        return []
    signals = Signals(QueryTerms(lexicon, []), lexicon.config.shares)
    signals.measure(selection.numbers)
    parts = (signals.parts(document).items() for document in selection.numbers)
    return [round(sum(v for name, v in own if name.startswith(BOOST)), 4) for own in parts]


def _by_page(selection: Selection, reader: SqliteReader) -> bytes:
    """Return each page's popularity, and then the share of its score that it keeps, as bytes."""
    kept = dict.fromkeys(selection.numbers, float(schema.MAX_IMPACT))
    languages = selection.index.analysers
    losses = [
        schema.term_key(language, schema.demotion_term(loss))
        for language in languages
        for loss in LOSSES
    ]
    for segment in reader.segments:
        for postings in filter(None, map(segment.dictionary.get, losses)):
            for document, number, impact in postings.impacts():
                if document in kept and number == schema.NUMBER_OF["demotion"]:
                    kept[document] *= 1 - impact / schema.MAX_IMPACT
    return bytes([*map(reader.popularity.__getitem__, kept), *map(round, kept.values())])


def _signed_terms(lexicon: Lexicon, text: str) -> list[list[str]]:
    return [signed_terms(analyser, text) for analyser in lexicon.analysers.values()]


def _pins(selection: Selection, lexicon: Lexicon) -> list[dict[str, Any]]:
    """Return the pins of the exported pages, and of open addresses off the site."""
    index, found = selection.index, []
    for key, url, contains, title, text in index.overlay.pins():
        pin = {"query": key, "terms": _signed_terms(lexicon, key), "contains": bool(contains)}
        pin |= {"title": title, "text": text}
        if document := matching.find_document(index, url):
            if document.id in selection.numbers:
                found.append(pin | {"page": selection.numbers[document.id]})
        elif title and index.may_lead_to(url) and selection.address(url) == url:
            found.append(pin | {"url": url})
    return found


def _synonyms(selection: Selection, lexicon: Lexicon) -> list[list[dict[str, Any]]]:
    whole, found = Lexicon(selection.whole, lexicon.config), []
    for group in (*lexicon.config.synonyms, *selection.index.overlay.synonyms()):
        said = [name for name in group if _is_said(selection, lexicon, name)]
        # A name that only a closed page has may be what keeps it closed.
        others = [name for name in group if name not in said and not whole.is_held(Words(name))]
        if said:
            found.append(
                [{"text": name, "terms": _signed_terms(lexicon, name)} for name in said + others]
            )
    return found


def _is_said(selection: Selection, lexicon: Lexicon, name: str) -> bool:
    return any(
        all(selection.is_said(language, term) for term in analyser.terms_in(name))
        for language, analyser in lexicon.analysers.items()
    )
