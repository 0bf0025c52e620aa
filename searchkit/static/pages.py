"""Makes the files that a site names: the dialog, the results page and the module."""

import re
from html import escape, unescape
from pathlib import Path
from typing import Any

from searchkit.crawl.policy.built_site import BUILD, ENTRY, MARK
from searchkit.static.output import as_json, name_of
from searchkit.web.render import assets
from searchkit.web.render.page import LOCALES, built_in_templates

SCRIPTS = Path(__file__).with_name("scripts")
MODULES = "words store lexicon curation query spelling terms reading ranking excerpts fields engine"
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


def _script(text: str, **constants: object) -> bytes:
    """Return a script with values in the place of its constants that are null."""
    for name, value in constants.items():
        start = f"const {name} = "
        text = text.replace(f"{start}null;", f"{start}{as_json(value).decode()};", 1)
    return f"/* {MARK} */\n{text}".encode()


def _read(folder: str | Path, name: str) -> str:
    return Path(folder, name).read_text(encoding="utf-8")


def _module() -> str:
    """Return the modules one after the other, which spares a visitor two round trips."""
    names = [*(f"{name}.js" for name in MODULES.split()), ENTRY]
    text = "\n".join(_read(SCRIPTS, name) for name in names)
    return re.sub(r"(?m)^(?:import |/\*\* @import ).*\n|^export (?!{)", "", text)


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
    page = _read(SCRIPTS, "index.html").format(
        mark=MARK, language=spoken[0], title=escape(words[spoken[0]]["label"])
    )
    page_words = {language: _page_words(language) for language in spoken}
    module = _module()
    build = name_of(as_json([manifest, module]))
    return {
        ENTRY: _script(module, MANIFEST=manifest | {"build": build}),
        BUILD: f"{MARK}\n{build}\n".encode(),
        "instant.js": _script(_read(assets.FOLDER, "instant.js"), STATIC_WORDS=words),
        "results.js": _script(_read(SCRIPTS, "results.js"), WORDS=page_words),
        "style.css": _script(_read(assets.FOLDER, "style.css")),
        "index.html": page.encode(),
    }
