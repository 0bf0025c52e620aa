"""Finds the language that an address is filed under, such as `pt-br` in `/pt_BR/guide.html`."""

import re

_CODES = """aa af am ar as az be bg bn bo br bs ca cs cy da de el en eo es et eu fa fi fo fr fy ga
gd gl gu ha he hi hr hu hy id ig is it ja jv ka kk km kn ko ku ky la lb lo lt lv mg mi mk ml mn mr
ms mt my nb ne nl nn no oc or pa pl ps pt ro ru rw sd si sk sl so sq sr sv sw ta te tg th tk tl tr
tt ug uk ur uz vi xh yi yo zh zu ceb ckb fil kab yue"""
_SCRIPT, _REGION = "(?:[-_](?:han[st]|latn|cyrl|arab))?", "(?:[-_](?:[a-z]{2}|419))?"
_FOLDER = re.compile(f"/(([a-z]{{2,3}}){_SCRIPT}{_REGION})(?=/)", re.I)
_KNOWN = frozenset(_CODES.split())


def language_folder(url: str) -> tuple[str, str, str] | None:
    """Return the address above the first such folder, its tag, and the rest."""
    path, start = url.partition("?")[0], url.find("/", url.find("//") + 2)
    while found := _FOLDER.search(path, start):
        if found[2].lower() in _KNOWN:
            return url[: found.start() + 1], tag_of(found[1]), url[found.end() + 1 :]
        start = found.end()
    return None


def tag_of(written: str) -> str:
    return written.strip().lower().replace("_", "-")
