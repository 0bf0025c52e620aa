"""Folds and splits non-ASCII text. Compiling these patterns is slow, so import this late."""

import re
import unicodedata

# Scripts written without spaces, and Korean, whose particles cling to the word.
_UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1100-\u11ff\u1780-\u17d3\u3005-\u3007"
    "\u3041-\u309a\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u3131-\u318e\u3400-\u9fff\uac00-\ud7a3"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003134f"
)
# `\w` leaves out combining marks, which would cut Hindi, Arabic and Hebrew words apart.
_MARKS = (
    "\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a"
    "\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed\u0900-\u0963\u0981-\u0df3"
    "\u0f71-\u0fbc\u1ab0-\u1aff\u1dc0-\u1dff"
)
_INVISIBLE = "\u00ad\u200c\u200d\u2060\ufeff"

PART = re.compile(
    f"([{_UNSPACED}]+)"
    f"|[^\\W_](?:[^\\W_{_UNSPACED}]|[{_MARKS}{_INVISIBLE}]|(?<=\\d)\\.(?=\\d))*"
    r"(?:\+\+(?![a-zA-Z])|(?<=\b[a-zA-Z])#(?![a-zA-Z]))?"
)

EMOJI = re.compile("[\u2600-\u27bf\u2b50\U0001f300-\U0001f3fa\U0001f400-\U0001faff]")
# Marks that writers leave out at will. Those that make another letter stay: й, ї, ў, が, ि.
_OPTIONAL_MARKS = re.compile(
    "(?<![иу])\u0306|(?<!і)\u0308|[\u0300-\u0305\u0307\u0309-\u036f\u0591-\u05c7\u0610-\u061a"
    "\u0640\u064b-\u065f\u0670\u06d6-\u06ed\u093c]"
)
_PLAIN_LETTERS = str.maketrans(
    dict(zip("ıłøđðħŧςىیک", "iloddhtσييك", strict=True))
    | {"æ": "ae", "œ": "oe", "þ": "th"}
    | {chr(zero + digit): str(digit) for zero in (0x660, 0x6F0, 0x966) for digit in range(10)}
)
_VISIBLE = str.maketrans(dict.fromkeys(_INVISIBLE) | {"\u2019": "'", "\u02bc": "'"})


def lower(text: str) -> str:
    """Return the text without case, ligatures or invisible joiners, but with its accents."""
    return (
        unicodedata.normalize("NFKC", text.translate(_VISIBLE)).casefold().replace("i\u0307", "i")
    )


def unaccented(lowered: str) -> str:
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", lowered))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)
