"""Gathers what the operator has added, as far as it is of open pages: pins and synonyms."""

from typing import Any

from searchkit.search import matching
from searchkit.search.pins import signed_terms
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.tree import Words
from searchkit.static.selection import Selection


def _terms(lexicon: Lexicon, text: str) -> list[list[str]]:
    return [signed_terms(analyser, text) for analyser in lexicon.analysers.values()]


def pins(selection: Selection, lexicon: Lexicon) -> list[dict[str, Any]]:
    index, found = selection.index, []
    for key, url, contains, title, text in index.overlay.pins():
        pin = {"query": key, "terms": _terms(lexicon, key), "contains": bool(contains)}
        pin |= {"title": title, "text": text}
        if document := matching.find_document(index, url):
            if document.id in selection.numbers:
                found.append(pin | {"page": selection.numbers[document.id]})
        elif title and index.may_lead_to(url) and selection.address(url) == url:  # off the site
            found.append(pin | {"url": url})
    return found


def synonyms(selection: Selection, lexicon: Lexicon) -> list[list[dict[str, Any]]]:
    whole, found = Lexicon(selection.whole, lexicon.config), []
    for group in (*lexicon.config.synonyms, *selection.index.overlay.synonyms()):
        said = [name for name in group if _is_said(selection, lexicon, name)]
        # A name that only a closed page has may be what keeps it closed.
        others = [name for name in group if name not in said and not whole.is_held(Words(name))]
        if said:
            found.append([{"text": name, "terms": _terms(lexicon, name)} for name in said + others])
    return found


def _is_said(selection: Selection, lexicon: Lexicon, name: str) -> bool:
    return any(
        all(selection.is_said(language, term) for term in analyser.terms_in(name))
        for language, analyser in lexicon.analysers.items()
    )
