"""Makes the cluster's document for a page, from what the inverter makes of that page alone."""

from collections import defaultdict

from searchkit.core.buffers import pack_pieces, sealed
from searchkit.core.dictionary import Dictionary
from searchkit.core.merging import Merger
from searchkit.core.phrases import coordinates
from searchkit.core.postings import hits_in
from searchkit.index import keys, schema
from searchkit.index.build.analysing import invert
from searchkit.index.build.entries import IndexEntry
from searchkit.index.documents import COLUMNS
from searchkit.index.opensearch import mapping
from searchkit.index.opensearch.cluster import Json

_FIELD_NAMES = list(schema.NUMBER_OF)


def page_source(page: IndexEntry, publisher: str, popularity: int) -> Json:
    run, (parts,) = invert([page])
    header, merger = page.header, Merger([run], 0)
    blocks = [data for _, data in merger]
    dictionary, prefix = (
        Dictionary(merger.root(), blocks.__getitem__),
        keys.term_key(header.stemmer),
    )
    strength, placed = {}, defaultdict[int, list[tuple[int, str]]](list)
    for key in dictionary.starting(prefix):
        term = key.key.removeprefix(prefix).decode()
        for field, impacts in key.impacts().items():
            strength[mapping.feature(header.stemmer, term, _FIELD_NAMES[field])] = max(impacts)[1]
        for lane, coordinate in coordinates(hits_in([key], header.id)):
            placed[lane].append((coordinate, term))
    words = keys.value_key("words")
    return {
        **dict(zip(COLUMNS, header.row(), strict=True)),
        **{
            name: sorted(set(values))
            for name, values in page.keywords.items()
            if name not in ("host", "page", keys.ADDRESS)
        },
        "words": sorted(dictionary.counts(words, len(words))),
        "numbers": [{"name": n, "value": v} for n, v in page.numbers if n not in schema.NUMBERS],
        "id": mapping.page_id(publisher, header.url),
        "kind": mapping.PAGE,
        "publisher": publisher,
        "popularity": popularity,
        "parts": [mapping.as_text(sealed(*part)) for part in enumerate(parts)],
        "hits": mapping.as_text(sealed(0, pack_pieces([merger.root(), *blocks]))),
        "holds": {name: _in_order(placed, schema.NUMBER_OF[name]) for name in schema.POSITIONAL},
        "linked": [name for name in strength if name.startswith("linked:")],
        "strength": strength,
    }


def _in_order(placed: dict[int, list[tuple[int, str]]], field: int) -> str:
    """Return a field's terms and then its variants, with a bar wherever no phrase may cross."""
    terms = []
    for lane in (2 * field, 2 * field + 1):
        last = -2
        for coordinate, term in sorted(placed.get(lane, ())):
            terms.append(term if coordinate == last + 1 else f"| {term}")
            last = coordinate
    return " ".join(terms)
