"""Finds the words that a model has whole, and their vectors, which all sites share."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from searchkit.storage import files
from searchkit.store.embedding.arrays import Matrix, quantised, unit
from searchkit.store.embedding.model import TOKENIZER, Model
from searchkit.text import analysis

MOST_WORDS = 70_000  # in one script; a tokenizer lists the commonest first
LEAST_OF_SCRIPT = 30  # distinct words of a site, for their script to count
USUAL_SCRIPT = "LATIN"
_WORD_STARTS = "▁Ġ"  # as SentencePiece and byte-pair tokenizers mark them


def _script_of(word: str) -> str:
    return USUAL_SCRIPT if word[0].isascii() else unicodedata.name(word[0], "?").split()[0]


def is_one_word(folded: str) -> bool:
    """Some letters fold into nothing, or into several words."""
    return folded.split() == [folded]


def known_to(model: Model, of_site: Iterable[str]) -> dict[str, Matrix]:
    """Return the vectors of the model's words, folded, in the scripts that a site's words have."""
    scripts = Counter(_script_of(word) for word in of_site)
    used = {script for script, count in scripts.items() if count >= LEAST_OF_SCRIPT}
    found: dict[str, Matrix] = {}
    for script in sorted({USUAL_SCRIPT, *used}):
        found.update(_in_script(model, script))
    return found


def _in_script(model: Model, script: str) -> Iterable[tuple[str, Matrix]]:
    path = Path(model.folder, f"words-{script.lower()}.npz")
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(path) as kept:
        return zip(kept["words"].tolist(), unit(kept["vectors"]), strict=True)
    if not (words := _whole_words(model, script)):
        return ()
    vectors, _ = quantised(model.queries(list(words.values())))
    with suppress(PermissionError), files.scratch_folder(model.folder, "words", True) as work:
        np.savez(work / path.name, words=list(words), vectors=vectors)
        files.share_like(model.folder, work / path.name)
        (work / path.name).replace(path)
    return zip(words, unit(vectors), strict=True)


def _whole_words(model: Model, script: str) -> dict[str, str]:
    """Return each as the tokenizer writes it, by its folded form."""
    tokenizer = json.loads(Path(model.folder, TOKENIZER).read_bytes())["model"]
    listed = tokenizer["vocab"]
    tokens = (
        sorted(listed, key=listed.__getitem__)
        if isinstance(listed, dict)
        else [t for t, _ in listed]
    )
    marks_starts = 10 * sum(token[:1] in _WORD_STARTS for token in tokens) > len(tokens)
    words: dict[str, str] = {}
    for token in tokens:
        word = token.lstrip(_WORD_STARTS)
        parts = [part for group in analysis.compounds(word) for part in group]
        if len(parts) != 1 or parts[0].text != word or _script_of(word) != script:
            continue
        is_whole = word != token or parts[0].unspaced or not marks_starts
        if is_whole and is_one_word(analysis.fold(word)):
            words.setdefault(analysis.fold(word), word)
    return dict(list(words.items())[:MOST_WORDS])
