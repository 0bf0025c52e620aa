"""Tests the template language."""

import random
from contextlib import suppress

import pytest

from searchkit.core.markup import Html
from searchkit.errors import ConfigError
from searchkit.web.template_language import Templates

VALUES = {"q": '<a & "b">', "ps": "20", "gr": "on", "ul": "", "title": Html("<mark>x</mark>")}


def load(tmp_path, text):
    (tmp_path / "site.tmpl").write_bytes(text.encode())
    templates = Templates()
    templates.read(str(tmp_path / "site.tmpl"))
    templates.check(VALUES)
    return templates


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("$q", "&lt;a &amp; &quot;b&quot;&gt;"),
        ("$title", "<mark>x</mark>"),
        ("${ps}px $$q $5 $(x)", "20px $q $5 $(x)"),
        ("$q:u", "%3Ca+%26+%22b%22%3E"),
        ("$ps:A$ul:a", "&amp;ps=20"),
        ("$gr:c(on)|$gr:C(off)|$ps:s(20)|$ps:S(10)", "checked||selected|"),
        ("$ps: a $ps:also", "20: a 20:also"),
        ("[$Tinner]", "[20\n]"),
        ("p {\n  }", "p {\n  }"),
    ],
)
def test_forms(tmp_path, text, result):
    templates = load(tmp_path, f"iTemplate t {{\n{text}\n}}\nTemplate inner {{\n$ps\n}}")
    assert templates.render("t", VALUES) == result


def test_a_value_is_never_read_as_a_template(tmp_path):
    assert load(tmp_path, "iTemplate t {\n$q\n}").render("t", {"q": "$ps $Tt"}) == "$ps $Tt"


def test_includes_and_windows_files(tmp_path):
    (tmp_path / "more.tmpl").write_text("itemplate t{\nx\n}")
    assert load(tmp_path, "\ufeff# note\r\n\r\nINCLUDE more.tmpl\r\n").render("t", {}) == "x"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Template t {\n\n$titel\n}", r"site.tmpl:3: .*nearest is \$title"),
        ("Template t {\n$Tt\n}", "nests in itself"),
        ("Template t {\nx", "not closed"),
        ("<html>", "expected"),
        ("Include site.tmpl", "includes itself"),
        (
            "".join(f"Template t{n} {{\n{f'$Tt{n + 1} ' * 9}\n}}\n" for n in range(12))
            + "Template t12 {\n}",
            "grows past",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_mistakes(tmp_path, text, message):
    with pytest.raises(ConfigError, match=message):
        load(tmp_path, text)


def test_no_text_raises_anything_but_a_configuration_error(tmp_path):
    rng, rendered = random.Random(6), 0
    pieces = [*"$ $$ $q $Ta $Tb ${ } :a :c( ) : x Include".split(), "\n", "\n}\n", "Template b {\n"]
    for _ in range(1500):
        with suppress(ConfigError):
            load(tmp_path, "Template a {\n" + "".join(rng.choices(pieces, k=5)) + "\n}").render(
                "a", VALUES
            )
            rendered += 1
    assert rendered > 100
