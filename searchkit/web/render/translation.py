"""Translates the built-in templates, phrase by phrase, so that their markup exists only once."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

# A phrase is replaced only where it is all of an element's text, a line or a label.
_BEFORE = (">", "> ", "\n", 'label="', 'placeholder="', 'searchkit="')
_AFTER = ("<", " <", "\n", '"')
_BETWEEN = "\n\0\n"


def phrases_in(path: str, language: str) -> dict[str, str]:
    phrases, english = dict[str, str](), ""
    with open(path, encoding="utf-8") as file:
        for code, _, text in (line.rstrip("\n").partition(" ") for line in file):
            english = text if code == "en" else english
            phrases |= {english: text} if code == language else {}
    return phrases


def translated(templates: Mapping[str, str], path: str, language: str) -> dict[str, str]:
    whole = _BETWEEN.join(["", *templates.values(), ""])
    phrases = phrases_in(path, language)
    for english in sorted(phrases, key=len, reverse=True):
        first, *rest = whole.split(english)
        pieces = [first]
        for piece in rest:
            is_whole = pieces[-1].endswith(_BEFORE) and piece.startswith(_AFTER)
            pieces += [phrases[english] if is_whole else english, piece]
        whole = "".join(pieces)
    return dict(zip(templates, whole.split(_BETWEEN)[1:-1], strict=True))
