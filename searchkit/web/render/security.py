"""Builds the Content-Security-Policy of a page, and keeps a commercial within its box."""

from __future__ import annotations

import re

_STRICT = {
    "default-src": ["'none'"],
    "script-src": ["'self'"],
    "style-src": ["'self'"],
    "img-src": ["'self'", "data:"],
    "connect-src": ["'self'"],
    "form-action": ["'self'"],
    "base-uri": ["'none'"],
    "frame-ancestors": ["'self'"],
}
_ORIGIN = r"(?:https?:)?//[a-z0-9-]+(?:[.:][a-z0-9-]+)*"
_SOURCE = (
    r"(?is)<(script|link|iframe|object|embed|form)\b[^>]*?\b(?:src|href|data|action)"
    r"""\s*=\s*["']?((?:https?:)?//[a-z0-9.:-]+)"""
)
_IMPORT = r"""(?i)@import\s*(?:url\()?\s*["']?((?:https?:)?//[a-z0-9.:-]+)"""
_HANDLER = (
    r"""(?i)\s(?:on[a-z]+\s*=\s*|href\s*=\s*(?=["']javascript:))(?:"([^"]*)"|'([^']*)'|([^\s>]+))"""
)
_ACTIVE = "script object embed base meta plaintext xmp noscript noembed noframes template"
_DIRECTIVES = {
    "script": ("script-src",),
    "link": ("style-src", "manifest-src"),
    "iframe": ("frame-src",),
    "object": ("object-src", "frame-src"),
    "embed": ("object-src", "frame-src"),
    "form": ("form-action",),
}


def policy(
    operator_html: str, commercial: str, pictures: list[str], allowed: dict[str, list[str]]
) -> str:
    """Return a strict policy, loosened only as far as the page needs, and by AllowSource."""
    sources = {directive: list(values) for directive, values in _STRICT.items()}
    # A picture may be redirected to any other host.
    if pictures:
        sources["img-src"] += ["https:", "http:"]
    if operator_html or commercial:
        sources["style-src"].append("'unsafe-inline'")
        for directive in ("frame-src", "object-src", "manifest-src"):
            sources[directive] = ["'self'"]
        for directive in ("img-src", "font-src", "media-src"):
            sources[directive] = ["'self'", "data:", "https:", "http:"]
        named = re.findall(_SOURCE, operator_html + commercial)
        named += [("link", imported) for imported in re.findall(_IMPORT, operator_html)]
        scripts = re.findall(r"(?is)<script\b[^>]*>(.*?)</script", operator_html)
        # A snippet loads its script from a host that it names, and that reports to any.
        quoted = (re.finditer(f"""(?i)(?<=["'`]){_ORIGIN}""", script) for script in scripts)
        named += [("script", script[0]) for found in quoted for script in found]
        for tag, origin in named:
            for directive in _DIRECTIVES[tag.lower()]:
                sources[directive].append(origin.removeprefix("//"))
        sources["script-src"] += map(_hash_of, filter(None, scripts))
        if handlers := re.findall(_HANDLER, operator_html):
            from html import unescape

            hashes = (_hash_of(unescape("".join(quoted))) for quoted in handlers)
            sources["script-src"] += ["'unsafe-hashes'", *hashes]
        if scripts:
            sources["connect-src"] += ["https:", "http:"]
    for directive, values in allowed.items():
        listed = sources.get(directive, [])
        if "'unsafe-inline'" in values:  # which a hash would cancel
            listed = [source for source in listed if not source.startswith("'sha256-")]
        sources[directive] = [source for source in listed if source != "'none'"] + values
    return "; ".join(
        f"{name} {' '.join(dict.fromkeys(values))}" for name, values in sources.items()
    )


def contained(commercial: str) -> str:
    """Return a commercial's HTML with its tags closed, and with nothing that could run."""
    from lxml import etree

    root = etree.fromstring(
        f"<body><div>{commercial}".encode(errors="replace"), etree.HTMLParser(encoding="utf-8")
    )
    etree.strip_elements(root, *_ACTIVE.split(), etree.Comment, with_tail=False)
    for element in root.iter("*"):
        for name in [
            attribute for attribute in element.attrib if str(attribute).startswith(("on", "srcdoc"))
        ]:
            del element.attrib[name]
        if element.tag == "iframe":
            element.set("sandbox", "allow-popups allow-popups-to-escape-sandbox")
    parts = (element for body in root.iter("body") for element in body)
    return "".join(etree.tostring(part, encoding="unicode", method="html") for part in parts)


def _hash_of(script: str) -> str:
    from base64 import b64encode
    from hashlib import sha256

    return f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"
