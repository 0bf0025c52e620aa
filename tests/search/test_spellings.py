"""Other spellings match, slips are corrected, and good words are left alone."""

import pytest

from searchkit import Index
from searchkit.text.languages import STEMMERS, stop_words
from tests.support.kit import BASE, path_of
from tests.support.site import page

pytestmark = pytest.mark.each_backend
TEXTS = {
    "hall": "The hall seats 12,500 people, and was made in the U.S.A. by a PhD",
    "park": "The park has 48000 trees. Ring 202.555.0142 or 01632 960123",
    "small": "Power bank, 10,000 mAh",
    "large": "Power bank, 20000mAh",
    "road": "Report potholes to the sand bag depot 🦦",
    "post": "The post holds up the roof 🦉, and reaches all kinds of height",
    "gear": "Hiking boots and a backpack, with a recycling scheme",
    "cards": "A pack of cards for boots and all",
    "camera": "Camera DSC-H50B, in black",
    "tripod": "Tripod DSLR A200",
    "tax.de": "Die Hundesteuer ist fällig. Die Lösung heißt Verschlüsselung.",
    "dog.de": "Jeder Hund braucht im Kreis laufende Freunde.",
    "books.he": "והספרייה פתוחה היום",
    "wall.ja": "ファイアウォールを設定する",
    "file.ja": "ファイルをメールで送る。ウォーターの設定",
    "wall.zh": "配置防火墙规则",
    "door.zh": "防火门很重",
    "wall.ko": "서버는 방화벽이 있다",
}


@pytest.fixture(scope="module")
def kit(shared_kit):
    pages = {
        f"{n}.html": page(text, "x", lang=n.partition(".")[2] or "en") for n, text in TEXTS.items()
    }
    return shared_kit.crawl_files(pages)


@pytest.fixture(scope="module")
def search(kit):
    with Index(kit.data) as index:
        yield index.search


def names(answer):
    return [path_of(each.url)[1:-5] for each in answer.results]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("12500", "hall"),
        ("48,000", "park"),
        ("+48 +000", "park"),
        ("202-555-0142", "park"),
        ("2025550142", "park"),
        ("01632960123", "park"),
        ("01632 960 123", "park"),
        ("USA", "hall"),
        ("Ph.D.", "hall"),
        ("10000mAh", "small"),
        ("pot holes", "road"),
        ("+pot +holes", "road"),
        ("sandbags", "road"),
        ("DSLR-A200", "tripod"),
        ("dslra200", "tripod"),
        ("🦦", "road"),
        ("steuer", "tax.de"),
        ("steuern", "tax.de"),
        ("ende", ""),
        ("reis", ""),
        ("ספרייה", "books.he"),
        ("ファイアウォール", "wall.ja"),
        ("ファイアボール", ""),
        ("ファイアウォールの設定方法", "wall.ja file.ja"),
        ("防火墙", "wall.zh"),
        ("如何设置防火墙", "wall.zh"),
        ("서버를", "wall.ko"),
    ],
)
def test_other_spellings_are_matches(search, query, found):
    answer = search(query)
    assert (names(answer), answer.suggestion) == (found.split(), None)
    assert all(each.highlights["snippet"] for each in answer.results)


@pytest.mark.parametrize(("query", "first"), [("20,000 mAh", "large"), ("back pack", "gear")])
def test_the_joined_word_comes_first(search, query, first):
    answer = search(query)
    assert (names(answer)[0], answer.suggestion) == (first, None)


@pytest.mark.parametrize(
    ("query", "suggestion", "found", "corrected"),
    [
        ("hikng boots", "hiking boots", "gear cards", False),
        ("recyc", "recycling", "gear", True),
        ("DSC-H50", "DSCH50B", "camera", False),
        ("DSCH50/SLV", "DSCH50B", "camera", True),
        ("verschlusselng", "verschlüsselung", "tax.de", True),
        ("+hikng", "+hiking", "", False),
        ('"hikng"', '"hiking"', "", False),
        ("kids", None, "", False),
        ("reactjs", None, "", False),
        ("brand:X", None, None, False),
    ],
)
def test_slips(search, query, suggestion, found, corrected):
    answer = search(query)
    assert (answer.suggestion, answer.corrected) == (suggestion, corrected)
    assert found is None or names(answer) == found.split()


def test_a_visitor_can_insist(kit):
    assert kit.json("search", "recyc", "--no-correct")["total"] == 0
    (link,) = kit.cgi(q="hikng boots").select('//a[contains(@href, "correct=off")][bdi]/@href')
    typed = kit.cgi(query=link.partition("?")[2])
    assert typed.select('//mark[.="boots"]') and not typed.select('//mark[.="Hiking"]')


def test_completions_have_the_sites_accents(kit):
    with Index(kit.data) as index:
        assert index.complete("losu") == ["lösung"]
        assert index.complete("hei") == ["height", "heißt"]


@pytest.mark.parametrize(
    ("query", "found"), [("+boots +h", "gear"), ("tri", "tripod"), ("pot", "road"), ("+tri ", "")]
)
def test_the_last_word_may_be_unfinished(search, query, found):
    assert names(search(query, partial=True)) == found.split()


def test_a_cached_copy_marks_phrases_and_words_whole(kit):
    def marked(name, query):
        return kit.cgi(ch=f"{BASE}{name}.html", q=query).select("//article//mark/text()")

    assert marked("post", '"the roof"') == ["the", "roof"]
    assert marked("file.ja", "ファイアウォール 設定") == ["設定"]


def test_greetings_do_not_outweigh_the_subject(search):
    letter = "Hello, please can you help, I was wondering if you know about potholes, thanks"
    answer = search(letter)
    assert (names(answer)[0], answer.suggestion) == ("road", None)


def test_every_stemmed_language_has_stop_words():
    assert [code for code in STEMMERS if not stop_words(code)] == []
