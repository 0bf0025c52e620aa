"""Gives the translations of one page the same key, by their `hreflang` links or their folders."""

from collections import Counter
from collections.abc import Iterable
from hashlib import sha1

from searchkit import urls
from searchkit.text.language_tags import language_folder
from searchkit.text.languages import language_code

LEAST_SHARE = 0.1
Folders = dict[str, list[str]]  # their tags, by the address above them


def folders_of(pages: Iterable[tuple[str, str]]) -> Folders:
    """Take each page's address and language. An intranet's `hr/` and `it/` are no languages."""
    sizes, written = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for url, language in pages:
        if found := language_folder(url):
            sizes[found[:2]] += 1
            written[found[:2]] += language_code(found[1]) in language.split("+")
    folders: Folders = {}
    for (above, tag), size in sizes.items():
        has_kin = "-" in tag and any(other[0] == above for other in +written)
        if has_kin or written[above, tag] >= LEAST_SHARE * size:
            folders.setdefault(above, []).append(tag)
    return folders


def filing_of(url: str, language: str, alternates: dict[str, str], folders: Folders) -> str:
    """Return the tag that a page is filed under and its key, with a space between; or nothing.

    `alternates` are its `hreflang` links. A page outside the language folders has no tag.
    """
    tag, key = _by_folder(url, language, folders)
    others = {address for name, address in alternates.items() if name != "x-default"}
    if others - {url}:
        named = (name for name, address in alternates.items() if address == url)
        tag = next((name for name in named if name != "x-default"), tag)
        addresses = sorted(others | {url})
        if len(set(map(urls.host_of, addresses))) > 1:  # all must agree, or any could claim another
            key = sha1(" ".join(addresses).encode()).hexdigest()[:20]
        else:
            first = addresses[0]
            key = found[0] + found[2] if (found := language_folder(first)) else first
    return f"{tag} {key}" * bool(key)


def _by_folder(url: str, language: str, folders: Folders) -> tuple[str, str]:
    if found := language_folder(url):
        above, tag, rest = found
        if tag in folders.get(above, ()) or language_code(tag) in language.split("+"):
            return tag, above + rest
    is_beside = any(url.startswith(above) for above in folders)
    return "", url * is_beside
