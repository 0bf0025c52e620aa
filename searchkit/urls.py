"""Normalises URLs, so that each page has one spelling, and takes normalised URLs apart."""

import os
import re
from functools import lru_cache
from urllib.parse import quote, unquote_to_bytes

from ada_url import join_url

from searchkit.errors import UsageError

WEB_SCHEMES = ("http://", "https://")
# A site whose address is not known gets this one while it is indexed. No visitor sees it.
NOWHERE = "http://localhost/"
FRAGMENT_SAFE = "!$&'()*+,;=:@/?"

_SPACES = " \t\r\n\f"
_PARTS = re.compile(r"([a-z]+)://(?:[^/@]*@)?([^/]*)([^?#]*)(?:\?([^#]*))?")
_PLAIN_PATH = re.compile(r"[^%;(]*")
_PLAIN_NAME = r"(?:[\w~-][\w.~-]*+(?:/|\Z))"  # a segment that normalising leaves as it is
_PLAIN_ADDRESS = re.compile(rf"(https?://[^/?#@\\]++/){_PLAIN_NAME}*+", re.ASCII)
_PLAIN_REFERENCE = re.compile(rf"(/|(?:\.\./)*+)({_PLAIN_NAME}++)", re.ASCII)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_SESSION_ID_IN_PATH = re.compile(
    r";(?:jsessionid|phpsessid|sessionid)=[^/;]*|/\(S\(\w{24}\)\)", re.I
)
_TRACKING = re.compile(
    r"(?:utm_\w+|gclid|gbraid|wbraid|dclid|fbclid|msclkid|yclid|twclid|igshid|srsltid|mc_[ce]id"
    r"|_ga|_gl|_hsenc|_hsmi|mkt_tok|[mp]t?[mk]_(?:campaign|source|medium|kwd|keyword)"
    r"|jsessionid|phpsessid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)(?:=|$)"
    # These names also number real pages, so only a long random value counts as a session id.
    r"|(?:sid|sess|sessid|session|session_?id)=(?=.*\d)[0-9a-z]{20,}$",
    re.I,
)


def resolve(base: str, reference: str) -> str | None:
    """Return the normal form of a link's target, without its fragment; None if it is no page."""
    reference = reference.strip(_SPACES).partition("#")[0]
    if plain := _PLAIN_REFERENCE.fullmatch(reference):  # only its start needs resolving
        folder = _resolve(folder_of(base), plain[1] or "./")
        return folder and folder + plain[2]
    if not depends_on_page(reference):  # neighbouring pages then share a cache entry
        base = "about:blank" if reference.startswith(WEB_SCHEMES) else folder_of(base)
    return _resolve(base, reference + "#")  # which keeps a space before it, as browsers do


def depends_on_page(reference: str) -> bool:
    """Return True if more than its page's folder may decide where a reference leads."""
    start = reference.lstrip(_SPACES)[:8]
    is_partial = start.lower().startswith(("http:", "https:")) and not start.startswith(WEB_SCHEMES)
    return is_partial or start[:1] in ("", "?")


@lru_cache(maxsize=20_000)
def _resolve(base: str, reference: str) -> str | None:
    try:
        url = join_url(base, reference)
    except ValueError:
        return None
    local = url.startswith("file://") and base.startswith("file://")
    parts = _PARTS.match(url)
    if not parts or not (local or url.startswith(WEB_SCHEMES)):
        return None
    scheme, host, path, query = parts.groups("")
    if path and not query and _PLAIN_PATH.fullmatch(path):
        return f"{scheme}://{host}{path}"
    path = _ESCAPE.sub(_normal_escape, _SESSION_ID_IN_PATH.sub("", path)) or "/"
    pairs = _ESCAPE.sub(_normal_escape, query).split("&")
    query = "&".join(pair for pair in pairs if pair and not _TRACKING.match(pair))
    return f"{scheme}://{host}{path}?{query}" if query else f"{scheme}://{host}{path}"


def is_normal(url: str) -> bool:
    """Return True if a web address is plainly in its normal form. That is far quicker to tell."""
    found = _PLAIN_ADDRESS.fullmatch(url)
    return bool(found and _resolve("about:blank", found[1]) == found[1])


def route_of(reference: str) -> str:
    """Return a reference's `#/route` or `#!route`, which in an app names a page; else nothing."""
    fragment = "".join(reference.strip().split("#")[1:2])
    if not fragment.startswith(("/", "!")) or not fragment.strip("!/"):
        return ""
    escaped = quote(fragment, safe=FRAGMENT_SAFE + "%", errors="replace")
    return "#" + _ESCAPE.sub(_normal_escape, escaped)


def resolve_route(base: str, reference: str) -> str | None:
    """Resolve a link as `resolve` does, but keep its route."""
    url = resolve(base, reference)
    return url and url + route_of(reference)


def without_route(url: str) -> str:
    """Return the address that the server is asked for."""
    return url.partition("#")[0]


def _normal_escape(escape: re.Match[str]) -> str:
    letter = chr(int(escape[0][1:], 16))
    unreserved = letter.isascii() and (letter.isalnum() or letter in "-._~")
    return letter if unreserved else escape[0].upper()


def normalise(url: str) -> str | None:
    """Return the normal form of an absolute URL, or None if it is no web or file URL."""
    return _resolve(url, url.partition("#")[0])


def from_typed(typed: str) -> str:
    """Return the normal form of an address that a person typed, with or without a scheme."""
    text = typed.strip()
    if not re.match(r"[a-zA-Z][\w+.-]*:(?!\d+(?:[/?#]|$))", text):
        name = re.split(r"[/?#]", text)[0]
        # A bare name, an IP address or a port suggests a server without a certificate.
        plain = "." not in name or ":" in name or name.replace(".", "").isdigit()
        text = ("http://" if plain else "https://") + text
    url = normalise(text) if "://" in text and ":///" not in text.removeprefix("file:") else None
    if url is None:
        raise UsageError(f"{typed!r} is not a web address", "write it like https://example.org/")
    return url + route_of(text)


def has_login(typed: str) -> bool:
    """Return True if a typed address has a user name or password before its host."""
    return bool(re.match(r"(?:\w+://)?[^/?#]*@", typed.strip()))


def spellings(typed: str) -> list[str]:
    """Return the URLs that a typed address may stand for, the likeliest first."""
    url = from_typed(typed)
    found = [url]
    if not url.endswith("/") and "?" not in url and "#" not in url:
        found.append(url + "/")
    if url.startswith(WEB_SCHEMES):
        other = "https" if url.startswith("http:") else "http"
        found += [other + known[known.index(":") :] for known in found]
    return found


def of_file(base: str, relative_path: bytes) -> str:
    """Return the URL of a file under a folder whose own URL is `base`."""
    return base + quote(relative_path, safe="/!$&'()*+,;=:@[]")


def file_of(folder: str, base: str, url: str) -> str:
    """Return the path of the file that a URL under `base` names. This reverses `of_file`."""
    return os.path.join(folder, os.fsdecode(unquote_to_bytes(url[len(base) :]).lstrip(b"/")))


def origin_of(url: str) -> str:
    """Return the scheme, host and port, which is what one robots.txt covers."""
    return url[: url.index("/", url.index("//") + 2)]


def host_of(url: str) -> str:
    """Return the host, with its port unless that is the scheme's default."""
    return url.split("/", 3)[2]


def name_of(url: str) -> str:
    """Return the host without its port."""
    host = host_of(url)
    return host[1 : host.index("]")] if host.startswith("[") else host.partition(":")[0]


def path_of(url: str) -> str:
    """Return the path, with the query string and any route."""
    return url[url.index("/", url.index("//") + 2) :]


def folder_of(url: str) -> str:
    """Return the URL up to and including the last slash of its path."""
    path = url.partition("#")[0].partition("?")[0]
    return path[: path.rindex("/") + 1]


def without_www(host: str) -> str:
    return host.removeprefix("www.")
