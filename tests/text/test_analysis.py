"""Tests terms, variants, folding, language guessing and names."""

import random

import pytest

from searchkit.text import analysis, names
from searchkit.text.analysis import Analyser
from searchkit.text.guess import languages_of
from searchkit.text.languages import STEMMERS

ENGLISH = Analyser("en")


@pytest.mark.parametrize(
    ("text", "terms", "variants"),
    [
        ("Connected cables.", "connect cabl", ""),
        ("os.path.join(a,b)", "os path join a b", ""),
        ("std::map<int>", "std map int", ""),
        ("C++ C# c", "c++ c# c", ""),
        ("page.html#top", "page html top", ""),
        ("FileReader", "fileread", "file reader"),
        ("max_size", "max size", "maxsiz"),
        ("--force", "forc", "--force"),
        ("3.11.2", "3.11.2", "3.11"),
        ("sha256", "sha256", "sha 256"),
        ("O’Brien’s", "o brien", "obrien"),
        ("北京大学", "北京 京大 大学", "北 京 大 学"),
        ("用Linux", "用 linux", ""),
        ("किताब", "किताब", ""),
    ],
)
def test_terms_and_variants(text, terms, variants):
    own = terms.split()
    assert ENGLISH.terms_in(text) == own
    assert sorted(ENGLISH.held_by(text)) == sorted(own + variants.split())


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Fußweg", "FUSSWEG"),
        ("İzmir", "izmir"),
        ("ışık", "IŞIK"),
        ("Łódź", "lodz"),
        ("cafe\u0301", "CAFÉ"),
        ("deﬁne", "define"),
        ("Fahr\xadplan", "fahrplan"),
        ("قَلَم", "قلم"),
        ("שָׁלוֹם", "שלום"),
        ("ёж", "еж"),
        ("ΟΔΟΣ", "οδός"),
        ("ＡＢＣ", "abc"),
    ],
)
def test_spellings_that_fold_together(one, other):
    assert ENGLISH.terms_in(one) == ENGLISH.terms_in(other) != []


@pytest.mark.parametrize(("one", "other"), [("мой", "мои"), ("がく", "かく"), ("किताब", "कुतुब")])
def test_marks_that_make_another_letter_stay(one, other):
    assert analysis.fold(one) != analysis.fold(other)


@pytest.mark.parametrize("language", STEMMERS)
def test_no_text_breaks_the_form_of_a_term(language):
    rng, analyser = random.Random(1), Analyser(language)
    letters = "ab1.-_+#'|,\"*()é漢ﷺ½㈱\u0301\u064b\u0640\u200dİßǅⅧ、⒈🄁"
    for _ in range(300):
        text = "".join(rng.choices(letters, k=rng.randint(1, 8)))
        terms = analyser.terms_in(text)
        assert analyser.terms_in(f"{text}\x1e{text}") == 2 * terms, text
        held = analyser.held_by(text)
        assert all(held) and not set("".join(held)) & set(' |,"*()'), text
        assert terms == [
            term for group in analysis.compounds(text) for term in analyser.terms(group)
        ], text


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The otter swims up the river, and it sleeps in the reeds of an island", "en"),
        ("Der Otter schwimmt in den Fluss und schläft auf der Insel mit den anderen", "de"),
        ("La loutre nage dans la rivière et elle dort sur une île avec les autres", "fr"),
        ("Выдра плывёт по реке и спит на острове, но это не так", "ru"),
        ("Библиотеката е отворена всеки ден от девет до пет часа", "bg"),
        ("Biblioteka dirba kiekvieną dieną nuo devynių", "lt"),
        ("link link link link", ""),
        ("カワウソは川を泳ぎます", "ja"),
        ("水獭在河里游泳", "zh"),
        ("x y z 12", ""),
    ],
)
def test_language_is_guessed(text, language):
    assert languages_of([text]) == language


def test_names():
    assert "JSON decoder" in names.names_in_heading("4.2. json — JSON decoder")
    assert names.names_in_term("class json.Decoder(strict=True)")[1:] == ["json.Decoder", "Decoder"]
    assert "--quiet" in names.names_in_term("-q, --quiet")
    assert names.names_in_code("int lo_seek(int fd);") == ["lo_seek"]
    assert names.name_key(["kind", "of", "index"], {"of"}) == names.name_key(
        ["index", "kind"], {"of"}
    )
