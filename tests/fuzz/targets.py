"""Defines the fuzz targets. A parser may refuse its input with a message, and no other way."""

from contextlib import suppress
from pathlib import Path

from searchkit.config import categories, frontend, locwatch, searchd, sets, spider, storage
from searchkit.errors import ConfigError, RequestError
from searchkit.layout import PACKAGE, IndexFolder
from searchkit.search.options import MODES, RANKINGS, SearchOptions
from searchkit.search.query import tree
from searchkit.search.searcher import Searcher
from searchkit.web.rendering import VARIABLES, built_in_templates
from searchkit.web.template_language import Templates
from tests.fuzz import core

MARKUP = "<script>"


class Requests:
    """Fuzzes queries. The first byte chooses the mode and the ranking."""

    words = (*(name + ":" for name in tree.FIELDS + tree.FILTERS), " AND ", " OR ", " NOT ")
    samples = ('0+soil -"slug pellets" (toma* OR title:leaves)', "1after:2020-01 site:a.test/b c++")

    def __init__(self, data):
        self.searcher = Searcher(IndexFolder(str(data)))

    def __call__(self, given):
        text, choice = given[1:].decode(errors="replace"), sum(given[:1])
        params = SearchOptions(text, mode=MODES[choice % 3], limit=2)
        params.rank = RANKINGS[choice // 3 % 3]
        with suppress(RequestError):
            self.searcher.search(params).to_json()
        with suppress(RequestError):
            self.searcher.complete(params)


class Configuration:
    """Fuzzes configuration, reading the same bytes as each kind of file."""

    _modules = (categories, frontend, locwatch, searchd, sets, spider, storage)
    words = (
        *(name + " " for module in _modules for name in module.KEYS),
        *"Start Folder NoFolder Document Allow Disallow NoIndex NoFollow IP Path".split(),
        *("http://", "*.", "$in", "$out", "text/html", "unix:", "\\x", "yes"),
    )
    samples = (
        *(f"{name} {key.example}\n" for each in _modules for name, key in each.KEYS.items()),
        *(
            path.read_text().replace("\n# ", "\n").replace("\n// ", "\n")
            for path in sorted(Path(PACKAGE, "config", "samples").iterdir())
        ),
        'Docset "A" 1 { Server a.test { Start /a Allow "/b.*" NoIndex Folder /c/ } }',
        'Category "A" { Docset 1 Category "B" { Docset 2 } }',
    )

    def __init__(self, data):
        self.folder = IndexFolder(str(data), "fuzzed")
        self.file = Path(self.folder.file("input"))
        self.file.parent.mkdir(parents=True, exist_ok=True)
        for name in ("sets", "spider", "searchd", "dir", "storage"):
            self.file.with_name(name + ".cnf").symlink_to(self.file)

    def __call__(self, given):
        self.file.write_bytes(given)
        for read in (
            sets.read_sets,
            spider.read_spider_config,
            searchd.read_search_config,
            categories.read_categories,
            storage.read_storage,
            lambda folder: frontend.read_front_end(folder.data, str(self.file)),
            lambda _: locwatch.read_watch(str(self.file)),
        ):
            with suppress(ConfigError):
                read(self.folder)


class TemplateFiles:
    words = (
        "Template ",
        "iTemplate ",
        "Include ",
        " {\n",
        "\n}\n",
        "$T",
        "${q}",
        ":c(",
        ":s(",
        ":u",
    )
    samples = ("Template top {\n$q $q:a $m:s(all) $$ $Tmine\n}\niTemplate mine {\n${q}:u\n}\n",)

    def __init__(self, data):
        self.file = data / "fuzzed.tmpl"
        data.mkdir(exist_ok=True)

    def __call__(self, given):
        self.file.write_bytes(given)
        templates = Templates(built_in_templates())
        with suppress(ConfigError):
            templates.read(str(self.file))
            templates.check(VARIABLES)
            for name in templates.origins:
                made = templates.render(name, {"q": MARKUP})
                assert MARKUP not in made or b"<" in given


TARGETS = {"request": Requests, "config": Configuration, "template": TemplateFiles} | core.TARGETS
