"""Makes the files that a site names: the dialog, the results page and the module."""

import json
import re
from html import unescape
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from searchkit.config.frontend import LANGUAGES
from searchkit.core.markup import Html
from searchkit.crawl.policy.built_site import BUILD, ENTRY, MARK
from searchkit.static.output import as_json, name_of
from searchkit.web import assets
from searchkit.web.rendering import FOLDER, built_in_templates, translator
from searchkit.web.template_language import Templates

SCRIPTS = Path(__file__).with_name("scripts")
# The server's templates that results.js draws with, beside those of fields, orders and the dialog.
_SHARED = """
    sitename title_results searchbox kept option filters langfilter preference sortmenu
    chips chip chip_f chip_least chip_most chip_lang chip_some chip_all chip_phrase chip_correct
    language_names facets facet facetvalue facetadd facetmore range clearfilters
    suggestion corrected alsosearched excluded somewords count count_few count_one
    restop res0 resbot thumbnail section pinned date price fields field translations translation
    kind filekind kilobytes megabytes navtop navigator navprev navnext navpage navcurrent
    tabs tab soldout stock_true stock_false versions version
    sortedout filteredout notfound widen pastend error
""".split()


def _with_constants(script: str) -> str:
    """Give each `const { A, B: C } = constantsOf("module")` the values that Python has there."""

    def filled(call: re.Match[str]) -> str:
        place = resolve_name(f"searchkit.{call[2]}")
        names = (name.partition(":")[0].strip() for name in call[1].split(","))
        found = ((name, getattr(place, name)) for name in names)
        values = as_json({n: sorted(v) if isinstance(v, frozenset) else v for n, v in found})
        return f"const {{{call[1]}}} = {values.decode()}"

    return re.sub(r'const \{([^}]*)\} = constantsOf\("([^"]*)"\)', filled, script)


def _marked(text: str, **constants: object) -> bytes:
    """Return a file as ours, with values in the place of its constants that are null."""
    for name, value in constants.items():
        start = f"const {name} = "
        text = text.replace(f"{start}null;", f"{start}{as_json(value).decode()};", 1)
    return f"/* {MARK} */\n{text}".encode()


def _script(path: Path, **constants: object) -> bytes:
    """Return a classic script. It is ASCII, or a browser would read it in its page's charset."""
    text = _marked(_with_constants(assets.script(str(path))), **constants).decode()
    return re.sub(r"[^\0-\x7f]+", lambda found: json.dumps(found[0])[1:-1], text).encode()


def _dialog_words(language: str) -> dict[str, str]:
    return {
        name.removeprefix("instant_"): unescape(text).strip()
        for name, text in built_in_templates(language).items()
        if name.startswith("instant_")
    }


def _page_templates(language: str) -> dict[str, str]:
    """Return those that differ from the English ones; for English, all."""
    return {
        name: text
        for name, text in built_in_templates(language).items()
        if name in _SHARED or name.startswith(("instant_", "field_", "sort_"))
        if language == LANGUAGES[0] or text != built_in_templates()[name]
    }


def _page(language: str) -> bytes:
    templates = Templates(built_in_templates(language), translator(language))
    templates.read(str(Path(FOLDER, "static.tmpl")))
    return templates.render("static", {"text": Html(MARK), "Tfocus": ""}).encode()


def own_files(manifest: dict[str, Any]) -> dict[str, bytes]:
    spoken = [language for language in manifest["languages"] if language in LANGUAGES]
    languages = list(dict.fromkeys([*spoken, *LANGUAGES]))
    words = {language: _dialog_words(language) for language in languages}
    templates = {language: _page_templates(language) for language in [LANGUAGES[0], *spoken]}
    unneeded = set() if "meaning" in manifest else {str(SCRIPTS / "meaning.js")}
    module = _with_constants(assets.joined_modules(str(SCRIPTS / ENTRY), unneeded))
    build = name_of(as_json([manifest, module]))
    shared = Path(assets.FOLDER)
    return {
        ENTRY: _marked(module, MANIFEST=manifest | {"build": build}),
        BUILD: f"{MARK}\n{build}\n".encode(),
        "instant.js": _script(shared / "instant.js", STATIC_WORDS=words),
        "results.js": _script(
            SCRIPTS / "results.js", TEMPLATES=templates, SPOKEN=spoken or languages[:1]
        ),
        "retry.js": _script(SCRIPTS / "retry.js"),
        "style.css": _marked((shared / "style.css").read_text(encoding="utf-8")),
        "index.html": _page(languages[0]),
    }
