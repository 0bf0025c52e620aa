"""Builds the Content-Security-Policy of a page."""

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
_SOURCE = (
    r"(?is)<(script|link|iframe|form)\b[^>]*?\b(?:src|href|action)"
    r"""\s*=\s*["']?((?:https?:)?//[a-z0-9.:-]+)"""
)
_DIRECTIVES = {
    "script": ("script-src", "connect-src"),
    "link": ("style-src",),
    "iframe": ("frame-src",),
    "form": ("form-action",),
}


def policy(operator_html: str, commercial: str) -> str:
    """Return a strict policy, loosened only as far as the operator's own HTML needs.

    A commercial is displayed, but can run no script.
    """
    sources = {directive: list(values) for directive, values in _STRICT.items()}
    if operator_html or commercial:
        sources["style-src"].append("'unsafe-inline'")
        sources["frame-src"] = ["'self'"]
        for directive in ("img-src", "font-src", "media-src"):
            sources[directive] = ["'self'", "data:", "https:", "http:"]
        named = re.findall(_SOURCE, operator_html)
        named += [pair for pair in re.findall(_SOURCE, commercial) if pair[0].lower() != "script"]
        for tag, origin in named:
            for directive in _DIRECTIVES[tag.lower()]:
                sources[directive].append(origin.removeprefix("//"))
        scripts = re.findall(r"(?is)<script\b[^>]*>(.*?)</script", operator_html)
        sources["script-src"] += map(_hash_of, filter(None, scripts))
    return "; ".join(
        f"{name} {' '.join(dict.fromkeys(values))}" for name, values in sources.items()
    )


def _hash_of(script: str) -> str:
    from base64 import b64encode
    from hashlib import sha256

    return f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"
