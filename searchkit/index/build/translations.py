"""Gives the translations of one page the same key, by their `hreflang` links or their folders."""

from collections import Counter
from functools import lru_cache
from hashlib import sha1

from searchkit import urls
from searchkit.text.languages import language_code, language_folder

LEAST_SHARE = 0.1
_FILE_ENDINGS = (".html", "/index.html", "index.html", "")  # that an address may leave off
Folders = dict[str, list[str]]  # their tags, by the address above them


def _is_in(tag: str, language: str) -> bool:
    return language_code(tag) in map(language_code, language.split("+"))


def folders_of(pages: Counter[tuple[str, str]]) -> Folders:
    """Take counts by folder and language. An intranet's `hr/` and `it/` are no languages."""
    sizes, written = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for (url, language), count in pages.items():
        if found := language_folder(url):
            sizes[found[:2]] += count
            written[found[:2]] += count if _is_in(found[1], language) else 0
    folders: Folders = {}
    for (above, tag), size in sizes.items():
        has_kin = "-" in tag and any(other[0] == above for other in +written)
        if has_kin or written[above, tag] >= LEAST_SHARE * size:
            folders.setdefault(above, []).append(tag)
    return folders


def as_crawled(url: str, root: str, language: str, alternates: dict[str, str]) -> dict[str, str]:
    """Return `hreflang` links as the addresses that their pages have in the index.

    A site may be read from a folder or a staging host, while its links name its public address,
    and name `guide/index.html` as `guide/`. The page's link to itself tells how they differ.
    """
    if not alternates or url in alternates.values():
        return alternates
    has_no_address = root.startswith(("file:", urls.NOWHERE))
    filed = (language_folder(url) or ("", "", ""))[1]
    own_addresses = [
        address
        for tag, address in alternates.items()
        if not language or tag == filed or _is_in(tag, language)
    ]
    path, addresses = url.removeprefix(root), set(alternates.values())
    base, left_off = root, ""
    if has_no_address and not any(address.startswith(root) for address in addresses):
        base = urls.origin_of(min(addresses)) + "/"
    for ending in filter(path.endswith, _FILE_ENDINGS):
        short = path.removesuffix(ending)
        bases = [
            address.removesuffix(short)
            for address in own_addresses
            if address.endswith("/" + short)
        ]
        for found in sorted(bases, key=len)[:1]:
            is_shared = sum(address.startswith(found) for address in addresses) > 1
            if found == root or (is_shared and not found.startswith(root)):
                base, left_off = found, ending
    return {
        tag: _as_file(url, root + address.removeprefix(base), left_off)
        if address.startswith(base)
        else _as_file(url, address, left_off)
        for tag, address in alternates.items()
    }


def _as_file(url: str, address: str, left_off: str) -> str:
    if address.endswith("/"):
        return address + "index.html" if url.endswith("/index.html") else address
    return address if address.endswith(".html") or left_off == "index.html" else address + left_off


@lru_cache(1_024)
def languages_with(language: str, tag: str) -> str:
    """Add the language that a page is filed under: its headings may be all that is translated."""
    codes = list(dict.fromkeys(filter(None, map(language_code, [*language.split("+"), tag]))))
    return "+".join(codes[:2]) if language else ""


def filing_of(url: str, language: str, alternates: dict[str, str], folders: Folders) -> str:
    """Return the tag that a page is filed under and its key, with a space between; or nothing.

    `alternates` are its `hreflang` links. A page outside the language folders has no tag.
    """
    tag, key = _by_folder(url, language, folders)
    others = {address for name, address in alternates.items() if name != "x-default"}
    if others and others != {url}:
        named = (name for name, address in alternates.items() if address == url)
        tag = next((name for name in named if name != "x-default"), tag)
        addresses = sorted(others | {url})
        if len(set(map(urls.host_of, addresses))) > 1:  # all must agree, or any could claim another
            key = sha1(" ".join(addresses).encode()).hexdigest()[:20]
        else:
            first = addresses[0]
            key = found[0] + found[2] if (found := language_folder(first)) else first
    return f"{tag} {key}" if key else ""


def _by_folder(url: str, language: str, folders: Folders) -> tuple[str, str]:
    if found := language_folder(url):
        above, tag, rest = found
        if tag in folders.get(above, ()) or _is_in(tag, language):
            return tag, above + rest
    return "", url if url.startswith(tuple(folders)) else ""
