"""Refuses the addresses that no source may fetch, whatever its scope."""

from searchkit import urls
from searchkit.config.spider import SpiderConfig
from searchkit.crawl.fetch.signing_in import signs_out
from searchkit.crawl.policy import traps
from searchkit.crawl.policy.scope import Decision
from searchkit.extract import media_types

# Suffixes that are never pages. Others, such as .js, also end the names of wiki pages.
_MEDIA = ("image/", "audio/", "video/", "font/")
_BINARY = frozenset(
    ".7z .apk .bz2 .css .deb .dmg .exe .gz .ico .iso .jar .msi .rar .rpm .tar .tgz .ttf .webp "
    ".whl .woff .woff2 .xz .zip .zst".split()
)


def _unread_type(config: SpiderConfig, url: str) -> str:
    kind, suffix = media_types.type_by_name(url), media_types.suffix_of(url)
    # As /wiki/File:Cat.jpg is.
    is_page = ":" in urls.path_of(url).partition("?")[0] or kind in config.converters
    return kind or suffix if (kind.startswith(_MEDIA) or suffix in _BINARY) and not is_page else ""


def is_download(config: SpiderConfig, url: str) -> bool:
    """Return True if a link is only checked, for `sitechk`. A gallery has too many images."""
    kind = _unread_type(config, url)
    return bool(kind) and not kind.startswith(("image/", "font/", "text/css", ".webp", ".woff"))


def screen(config: SpiderConfig, url: str, linked: bool = True, text: str = "") -> Decision | None:
    """Return a refusal for an overlong, ignored, binary or repeating address, or None.

    Pass `linked=False` for a folder's files, which are finite and so need no trap rule. `text` is
    that of a link.
    """
    if len(url) > config.max_url_length:
        return Decision("url_too_long", f"MaxUrlLength {config.max_url_length}")
    path = urls.path_of(url).partition("?")[0].lower()
    for suffix, written in config.ignored_suffixes.items():
        if path.endswith(suffix):
            return Decision("ignored", written)
    for pattern, written in config.ignored_patterns.items():
        if pattern.search(url):
            return Decision("ignored", written)
    if kind := _unread_type(config, url):
        return Decision("type", kind)
    if urls.host_of(url) in config.logins and signs_out(url, text):
        return Decision("sign_out")
    if linked and traps.repeats_itself(url):
        return Decision("repeating_path")
    return None
