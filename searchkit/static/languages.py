"""Writes which pages translate each other, and how well each one's language suits any reader."""

from collections import defaultdict
from collections.abc import Iterator

from searchkit.search import translations
from searchkit.static.output import Output, as_json
from searchkit.static.selection import Selection
from searchkit.text.language_matching import NEAR, SAME, distance
from searchkit.text.languages import ALIASES


def write(selection: Selection, output: Output) -> str | None:
    """Return the piece with the families, each with its original first, if there are any."""
    commonest, families = translations.commonest_language(selection.index), defaultdict(list)
    for document in sorted(
        (document for document in selection.headers if document.translation_key),
        key=lambda document: translations.derivedness(document, commonest),
    ):
        member = selection.numbers[document.id], translations.language_of(document)
        families[document.translation_key].append(member)
    if not (found := [family for family in families.values() if len(family) > 1]):
        return None
    offered = sorted({tag for family in found for _, tag in family if tag})
    facts = {"families": found, "distances": _distances(offered), "same": SAME}
    return output.piece(as_json(facts))


def _distances(offered: list[str]) -> dict[str, dict[str, int]]:
    """Return those within reach, for each reader's tag where they differ from its start's."""
    table: dict[str, dict[str, int]] = {}
    starts = (start for tag in (*offered, *_known_tags()) for start in _starts_of(tag))
    for tag in sorted(set(starts)):
        *shorter, _ = _starts_of(tag)
        inherited = next((table[start] for start in reversed(shorter) if start in table), {})
        if inherited or not shorter:
            near = {other: far for other in offered if (far := distance(tag, other)) <= NEAR}
            if near != inherited:
                table[tag] = near
    return table


def _known_tags() -> Iterator[str]:
    """Yield CLDR's locales. A browser leaves out the script, as in `zh-TW`."""
    from babel.localedata import locale_identifiers

    yield from ALIASES
    for identifier in locale_identifiers():
        parts = identifier.lower().split("_")
        yield "-".join(parts)
        yield "-".join(part for part in parts if len(part) != 4)


def _starts_of(tag: str) -> list[str]:
    parts = tag.split("-")
    return ["-".join(parts[: at + 1]) for at in range(len(parts))]
