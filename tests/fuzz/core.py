"""Defines fuzz targets for the core. It may call bytes damaged, but never crash or mistake them."""

import re
from array import array
from contextlib import suppress
from itertools import islice
from operator import and_, mul, or_, sub
from types import SimpleNamespace

from searchkit.core import buffers, excerpts, hashes, letters, lines, links, phrases, words
from searchkit.core import passages as cutting
from searchkit.core.blocks import BLOCK_END
from searchkit.core.dictionary import Dictionary
from searchkit.core.docsets import DocSet
from searchkit.core.likeness import RareTerms
from searchkit.core.merging import Merger, run_without
from searchkit.core.pagerank import LinkGraph
from searchkit.core.postings import hits_in, list_of, summary_of
from searchkit.core.reading import BlockChooser, Plan, Reading, forms_in
from searchkit.core.recoding import Recoder
from searchkit.core.row_sets import AddressMap, AddressSet, HashSet
from searchkit.core.scoring import Scorer
from searchkit.core.stored import Passage, passage_in
from searchkit.core.terms import WordSet
from searchkit.core.vectors import Matrix, add_rows
from searchkit.extract.document import Document
from searchkit.extract.format import Original, ReadOptions
from searchkit.extract.registry import Extractor
from searchkit.extract.sketches import packed_sketch
from searchkit.index import passages
from searchkit.index.build.analysing import invert
from searchkit.index.build.entries import new_entries
from searchkit.index.build.site import Surroundings
from searchkit.index.feed import Accepted, InboundLinks
from searchkit.search.excerpt.presenting import ExcerptRules
from searchkit.search.excerpt.sections import BlockRules
from searchkit.search.query.terms import QueryTerm
from searchkit.search.reading import ReadingRules
from searchkit.text.analysis import Analyser

PAGES = 300
NO_LINKS = InboundLinks()
ENGLISH = Analyser("en")
ALL_LANES = 0xFFFFFFFF


def entry_of(number, text, links=NO_LINKS):
    """Return an entry that has the text in every place where a document can."""
    document = Document(text[:20], text[:30], text[5:9], blocks=[text or "x", "y"], kinds="2p")
    document.anchors, document.emphasis, document.defined = [text[:9], ""], [text[:5]], [text[:7]]
    document.weights = [(text[:5], 3.0)]
    document.fields = {"brand": [text[:9] or "x"], "category": [text[:30] or "x"]}
    described = (number, f"https://site.test/{number}", "site.test", "1", "", "", "text/html", 1, 0)
    new = Accepted(*described, "en", "", "", document.pack(), "", links)
    around = Surroundings("https://site.test/", frozenset(), 9, 9, {}, {})
    return new_entries([(number, new, around, None)])[0]


def run_of(texts):
    entries = [entry_of(number, text, links_with(text)) for number, text in enumerate(texts)]
    return invert([entries])[0]


def links_with(text):
    line = lines.one_line(text[-20:])
    return InboundLinks(bytes(12), f"{line}\t\tz", f"{line}\t{line}\t{line}")


def merged(run):
    merger = Merger([run], 0)
    return [data for _, data in merger], merger.root()


class Text:
    """Any text gives words that are found again where they stand."""

    words = (
        "\xad",
        "\u200d",
        "北京",
        "ß",
        "ﷺ",
        "İ",
        "👩‍🌾",
        "é",
        "\u0301",
        "C++",
        "__",
        "--",
        "1.2",
        "'s",
        "\0",
    )
    samples = (
        "FileReader Wi-Fi os.path --force 3.11.2 don't 北京大学 हिन्दी שלום 🍅 Straße. Next!",
    )

    def __init__(self, _data=None):
        self.analyser = Analyser("en")

    def __call__(self, given):
        text = given.decode(errors="replace")
        for function in (
            letters.fold,
            letters.lower,
            lines.one_line,
            lines.without_controls,
            letters.with_counted_digits,
            words.humps,
        ):
            function(text)
        assert lines.bare_letters(text) == "".join(filter(str.isalnum, text.lower()))
        for word in words.split(text):
            for group in words.compounds(word) + words.emoji_in(word):
                assert all(0 <= part.start < part.end <= len(word) for part in group)
        spaced = set(re.findall("[^\0- ]+", text))
        assert WordSet(self.words[:-1]).found_in(text) == spaced.intersection(self.words)
        sketch = hashes.sketch_of([text], 100)
        sentences = [
            int.from_bytes(sketch[at : at + 4], "little") for at in range(0, len(sketch), 4)
        ]
        assert sentences == sorted(set(sentences))
        hashes.share_in(text, sketch)
        hashes.known_blocks([text], 0, 1, given, 0.5)
        hashes.has_any(given, [text])
        hashes.shape_of(text, text[:9])
        show(text, [[given[:9]], [given[9:20]]], given[20:40], self.analyser)
        text = text.replace(BLOCK_END, " ")
        blocks, root = merged(run_of([text]))
        dictionary = Dictionary(root, blocks.__getitem__)
        for at, term in enumerate(self.analyser.terms_in(text)):
            hits = hits_in([dictionary.get(b"ten " + term.encode())], 0, 0)
            assert at in phrases.phrase_positions([hits], 1)


class Markup:
    """Any markup gives blocks that can be stored and read back."""

    _tags = "a b dl dt div h1 h2 li main nav noscript p pre svg table td template title tr".split()
    words = (
        *(f"<{slash}{tag}>" for tag in _tags for slash in ("", "/")),
        *(
            ' id="x"',
            ' href="#x"',
            ' colspan="99999999999"',
            " hidden",
            " itemprop=name",
            "<!--",
            "&#0;",
        ),
    )
    samples = (
        "<title>A</title><nav><a href=b>B</a></nav><main><h1 id=a>A</h1><p>One <b>two</b>"
        "<table><tr><td colspan=2>c<td><a href='c#d'>d</a></table>"
        "<pre> x\n y</pre><dl><dt>e<dd>f</dl>",
    )

    def __init__(self, _data=None):
        self.extractor = Extractor(1 << 20, 1 << 20, {})

    def __call__(self, given):
        original = Original("https://site.test/a", given, "text/html")
        document = self.extractor.read(original, ReadOptions(1 << 20))
        self.extractor.read(original, ReadOptions(1 << 20, ignore="nav"))  # through a tree
        packed_sketch(document)
        anchors = list(map(lines.without_controls, document.anchors))  # as `new_entries` does
        text = (document.kinds, document.blocks, anchors)
        stored = cutting.cut(document.title, *text)[0]
        assert passages.joined(Passage(passage.decode(), None) for passage in stored) == text
        links.mark_entries(document.links.values(), {"d"}, "")
        targets = array("I", range(len(document.links))).tobytes()
        unpacked = links.unpack_links(targets, links.pack_links(document.links.values()))
        assert list(map(said_by, unpacked.values())) == list(map(said_by, document.links.values()))


def said_by(link):
    return link.follow, link.texts, link.menu_text, link.entry, link.has_teaser


class Blocks:
    """Each three bytes change one byte of a sound index, as if its checksum had not noticed."""

    words = ("\x7f\x7f", "\0\0")
    samples = ("abc", "\0\1~\1\0~")

    def __init__(self, _data=None):
        self.run = run_of(f"red fox redFox w{n % 7} red {'x' * (n % 5)}" for n in range(PAGES))
        self.blocks, self.root = merged(self.run)
        link = links.Link(True)
        link.texts, link.fragments, link.entry, link.listed_date = ["a", "b"], ["c"], "d", 9
        self.links = [array("I", [1, 2]).tobytes(), links.pack_links([link, link])]

    def __call__(self, given):
        *blocks, root = spoiled([*self.blocks, self.root], given)

        def read(number):
            return blocks[number % len(blocks)]

        steps = (
            lambda: buffers.unpack_rising(given),
            lambda: buffers.unpack_pieces(given),
            lambda: passage_in(given, len(given) % 3),
            lambda: buffers.unsealed(0, given),
            lambda: measure([[given], [given[1:]]]),
            lambda: merged(spoiled(self.run, given)),
            lambda: follow(*spoiled(self.links, given)),
            lambda: follow(given[:8], given[8:]),
            lambda: copy(Dictionary(root, read)),
            lambda: search(Dictionary(given, read)),
            lambda: search(Dictionary(root, read)),
        )
        for step in steps:
            with suppress(buffers.Damaged):
                step()


def spoiled(pieces, changes):
    pieces = list(map(bytearray, pieces))
    for which, place, value in zip(changes[::3], changes[1::3], changes[2::3], strict=False):
        piece = pieces[which % len(pieces)]
        piece[(which // len(pieces) * 256 + place) % len(piece)] = value
    return list(map(bytes, pieces))


class EveryWord(excerpts.Marker):
    def in_word(self, word):
        return [(0, len(word), next(iter(self.wanted.values())))]


class AnyBlock(BlockChooser):
    keys_in = staticmethod(str.split)

    def marked_terms(self, text):
        return set()

    def naming(self, passage, block, has_all):
        return 1


def show(text, hits, offsets, analyser):
    """Read and cut a document whose hits and offsets may not fit its text."""
    terms = [QueryTerm({}) for _ in hits]
    readers = {term: lambda *_, own=own: own for term, own in zip(terms, hits, strict=True)}
    weights = [0.5] * len(terms)
    plan = Plan(terms, weights, weights, terms, [terms], terms[0], readers, ReadingRules)
    text = text.replace("\x1e", " ")
    passage = Passage("\x1e".join(["s", "a", text[:5], "2pp", text[:9], "", text * 3]), offsets)
    marker = EveryWord(dict.fromkeys(analyser.held_by(text), terms[0]), analyser.analysed, 0, 0)
    excerpter = excerpts.Excerpter(marker, set(terms), ExcerptRules)
    with suppress(buffers.Damaged):
        reading = Reading(plan, 1)
        reading.document = SimpleNamespace(
            title=text[:3],
            description="",
            passages=2,
            passage=lambda _: passage,
            packed_starts=lambda: b"\1\3\x7f",
        )
        reading.by_positions()
        reading.best(0.5)
        reading.best_by(weights, (0.4, 1, 1.6), {terms[0]: terms[1]}, 3)
        reading.nearest_with(terms[0], 1)
        forms_in(reading, text[:2], False, 0.5)
        AnyBlock(plan, {"red": terms[0]}, BlockRules).best_block(reading)
        for shown, marks in (excerpter.excerpt(reading, 0, 0), excerpter.summary(reading)):
            assert all(
                start <= end <= len(shown) for start, end, _ in marker.without_lone(shown, marks)
            )


def measure(hits):
    phrases.phrase_positions(hits, ALL_LANES)
    phrases.coordinates(hits[0])
    show("red fox", hits, b"".join(hits[0]), ENGLISH)


def follow(targets, packed):
    links.unpack_links(targets, packed)
    links.entries_in(targets, packed)
    for of_fragments in (False, True):
        inverter = links.LinkInverter({1: 1, 2: 1}, of_fragments)
        inverter.add(0, targets, packed)
        graph = LinkGraph()
        graph.add(array("I", inverter.take(1)[0]))
        graph.ranks(0.85, 3, 0.1)


def copy(dictionary):
    """Erase some documents, and recode the lists for a static search."""
    lists = list(islice(dictionary.starting(b"t", True), 30))
    merged(run_without(lists, DocSet(PAGES, [0, 7]), DocSet(PAGES, range(99)), lambda *_: False))
    numbers = {document: document for document in range(1, PAGES)}
    recoder = Recoder(numbers, {5: [(0, 3)]}, 0, {2: 0.5, 4: 2.0}, ALL_LANES)
    for own in lists:
        recoder.recode([own], {9}, 50)


def search(dictionary):
    matches = DocSet(PAGES)
    run = [dictionary.get(b"ten red"), dictionary.get(b"ten fox")]
    phrases.add_phrase(matches, run, ALL_LANES)
    dictionary.counts(b"vwords:", 1, matches)
    lists = list(islice(dictionary.starting(b"t", True), 30))
    for own in lists:
        own.add_to(matches, 2)
        own.documents(matches)
    dictionary.add_between(matches, b"t", b"u", 2)
    dictionary.first_documents([b"", b"ten fox", b"ten g", b"v", b"z"], b"y")
    summary_of(lists)
    sources = [(lists, {0: 0, 1: 3, 4: 4}, 1.0), (run[:1], {0: 0}, 0.5)]
    for own in lists[:2]:
        impacts = [(document, impact) for document, field, impact in own.impacts() if not field]
        sources.append(([list_of(impacts)], {0: 3}, 1.0))
    Scorer(sources, [1, 1, 1, 1], 1, bytes(PAGES)).best(matches, 5)
    for document, most in ((0, 0), (PAGES - 1, 1), (77, 0)):
        measure([hits_in([own], document, most) for own in run])


class RowSets:
    """The sets of a table's rows agree with Python's."""

    words = (" ", "a", "é", "\0" * 8, "abcdefgh")
    samples = ("a b c a é b d abcdefghabcdefgh",)

    def __init__(self, _data=None):
        pass

    def __call__(self, given):
        texts = given.decode(errors="replace").split(" ")
        one = AddressSet().relative(texts[::2])
        other, places = one.relative(texts[1::3]), AddressMap(one, array("I"))
        assert list(one) == list(dict.fromkeys(texts[::2]))
        for combine in (or_, and_, sub):
            found, wanted = combine(one, other), combine(set(texts[::2]), set(texts[1::3]))
            assert set(found) == wanted and len(found) == len(wanted)
            assert [text in found for text in texts] == [text in wanted for text in texts]
        for at, text in enumerate(texts):
            places[text] = at
        last_places = {text: at for at, text in enumerate(texts)}
        assert {text: places[text] for text in places.addresses} == last_places
        pieces = [given[at : at + 8] for at in range(len(given))]
        packed = HashSet(given)
        taken = {piece for piece in pieces[::8] if len(piece) == 8 and any(piece)}
        assert [piece in packed for piece in pieces] == [piece in taken for piece in pieces]


class Vectors:
    """Sums and dot products agree with Python's, and no row or list is read past its end."""

    words = ("\0" * 4, "\x7f" * 40, "\x04\x20", "\x06\x7f\x01", "é")
    samples = ("\x04\x20" * 40, "an otter eats a fish" * 9)

    def __init__(self, _data=None):
        pass

    def __call__(self, given):
        numbers, width = array("b", given), 1 + len(given) % 50
        rows = [numbers[at : at + width] for at in range(0, len(numbers) - width + 1, width)]
        scales = array("f", [2**-10] * len(rows))
        matrix = Matrix(memoryview(numbers)[: width * len(rows)], memoryview(scales), width)
        if direction := matrix.direction(range(len(rows))):
            way = array("h", direction)
            wanted = [sum(map(mul, row, way)) / 2**20 for row in rows]
            assert matrix.cosines(range(len(rows)), direction) == wanted
            assert len(matrix.closer_than(0, 0, len(rows), direction)) == sum(
                n >= 0 for n in wanted
            )
        with suppress(IndexError, ValueError):
            matrix.cosines(numbers, given[: 2 * width])
        with suppress(IndexError, ValueError):
            floats, places = array("f", numbers), array("i", numbers[:9])
            add_rows(*map(memoryview, (array("f", floats), places, floats, places[::-1])), width)
        terms = RareTerms(PAGES, 2)
        for at in range(0, len(given), 16):
            with suppress(buffers.Damaged):
                terms.add(1 + at % 9, given[at : at + 16])
        for page in range(0, PAGES, 3):
            assert len(terms.most_like(page, 5)) <= 5


TARGETS = {
    "text": Text,
    "markup": Markup,
    "blocks": Blocks,
    "row_sets": RowSets,
    "vectors": Vectors,
}
