"""Makes the files that a site names: the dialog, the results page and the module."""

import re
from html import escape, unescape
from pathlib import Path
from typing import Any

from searchkit.crawl.policy.built_site import ENTRY, MARK
from searchkit.static.output import as_json
from searchkit.web.render import assets
from searchkit.web.render.page import LOCALES, built_in_templates

SCRIPTS = Path(__file__).with_name("scripts")
MODULES = "curation engine excerpts fields lexicon query ranking reading spelling store terms words"
# The results page's words, each with the template and the pattern that find it there.
_WORDS = {
    "previous": ("navprev", "<span>(.*?)<"),
    "next": ("navnext", "<span>(.*?)<"),
    "pages": ("navigator", 'label="(.*?)"'),
    "narrow": ("facets", 'label="(.*?)"'),
    "more": ("facetmore", "<summary>(.*?)<"),
    "from": ("range", 'name="from".*?label="(.*?)"'),
    "to": ("range", 'name="to".*?label="(.*?)"'),
    "set": ("range", 'sk-plain">(.*?)<'),
    "order": ("sortmenu", 'label="(.*?)"'),
    "best": ("byrate", '">(.*?)<'),
    "newest": ("bydate", '">(.*?)<'),
    "remove": ("chip", 'unseen">(.*?)<'),
    "pinned": ("pinned", '">(.*?)<'),
    "translations": ("translations", "<summary>(.*?)<"),
    "meant": ("suggestion", 'hint">(.*)</p>'),
    "some": ("somewords", 'link">(.*?)<'),
}


def _script(path: Path, **constants: object) -> bytes:
    """Return a script with values in the place of its constants that are null."""
    text = f"/* {MARK} */\n".encode() + path.read_bytes()
    for name, value in constants.items():
        start = f"const {name} = ".encode()
        text = text.replace(start + b"null;", start + as_json(value) + b";", 1)
    return text


def modules() -> dict[str, bytes]:
    return {f"{name}.js": _script(SCRIPTS / f"{name}.js") for name in MODULES.split()}


def _words(language: str, *starts: str) -> dict[str, str]:
    return {
        name.removeprefix("instant_"): unescape(text).strip()
        for name, text in built_in_templates(language).items()
        if name.startswith(starts)
    }


def _page_words(language: str) -> dict[str, str]:
    texts, words = built_in_templates(language), _words(language, "instant_", "field_", "sort_")
    for name, (template, pattern) in _WORDS.items():
        words[name] = unescape(re.sub("<.*?>", "", re.findall(pattern, texts[template])[0]))
    return words


def own_files(manifest: dict[str, Any], languages: list[str]) -> dict[str, bytes]:
    """`languages` are those of the site's pages, the commonest first."""
    known = ["en", *(path.name for path in Path(LOCALES).iterdir())]
    spoken = [language for language in languages if language in known] or ["en"]
    words = {language: _words(language, "instant_") for language in spoken}
    page = (SCRIPTS / "index.html").read_text(encoding="utf-8")
    page = page.format(mark=MARK, language=spoken[0], title=escape(words[spoken[0]]["label"]))
    page_words = {language: _page_words(language) for language in spoken}
    return {
        ENTRY: _script(SCRIPTS / ENTRY, MANIFEST=manifest),
        "instant.js": _script(Path(assets.FOLDER, "instant.js"), STATIC_WORDS=words),
        "results.js": _script(SCRIPTS / "results.js", WORDS=page_words),
        "style.css": _script(Path(assets.FOLDER, "style.css")),
        "index.html": page.encode(),
    }
