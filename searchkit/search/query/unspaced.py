"""Divides text that is written without spaces into words, by what the site holds."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

LONGEST_DIVIDED = 80  # each letter may cost a look-up
_KATAKANA, _HIRAGANA = "[\u30a1-\u30ff]", "[\u3041-\u309f]"
_PARTICLE = "(?<=.)(?:에서|으로|에게|부터|까지|[은는이가을를의에와과도로])$"


def words_in(run: str, is_held: Callable[[str], bool]) -> list[str]:
    """Return the words of a folded run. A page that holds any of them matches."""
    if len(run) > LONGEST_DIVIDED:
        return [run[at : at + 3] for at in range(0, len(run) - 2, 2)]
    if len(run) < 3:
        return [run]
    if "가" <= run[0] <= "힣":
        bare = re.sub(_PARTICLE, "", run)
        words = _divided(run, is_held)
        return [bare, *words] if len(bare) > 1 and bare != run else words
    # In Japanese a word ends where the script changes, and hiragana are mostly grammar.
    pieces = re.findall(f"{_KATAKANA}+|{_HIRAGANA}+|[^\u3041-\u30ff]+", run)
    distinctive = [piece for piece in pieces if not re.match(_HIRAGANA, piece)]
    longer = [piece for piece in distinctive if len(piece) > 1]
    if longer or is_held(run):
        distinctive = longer
    return [word for piece in distinctive or [run] for word in _divided(piece, is_held)]


def _divided(piece: str, is_held: Callable[[str], bool]) -> list[str]:
    # These letters are sounds, of which a word has more than of ideographs.
    is_phonetic = not ("\u3400" <= piece[0] <= "\ud7a3")
    shortest = 3 if is_phonetic else 2
    if len(piece) < 2 * shortest or (len(piece) <= 4 * shortest - 3 and is_held(piece)):
        return [piece]
    words = list(_longest_held(piece, shortest, 5 * shortest - 6, is_held))
    if re.match(_KATAKANA, piece) and ("".join(words) != piece or is_held(piece)):
        return [piece]
    return words or [piece]


def _longest_held(
    text: str, shortest: int, longest: int, is_held: Callable[[str], bool]
) -> Iterator[str]:
    start = 0
    while start + shortest <= len(text):
        end = start + shortest - 1
        while end < min(len(text), start + longest) and is_held(text[start : end + 1]):
            end += 1
        if end - start >= shortest:
            yield text[start:end]
        start = end if end - start >= shortest else start + 1
