"""How a static search is exported: by a second process, and with the server's constants."""

from searchkit import Index
from searchkit.search.reading import ReadingRules
from searchkit.static import exporting
from tests.support.kit import BASE
from tests.support.site import page, word
from tests.support.static import files_of, text_of


def test_a_second_process_writes_the_same_texts_and_none_of_a_later_index(kit, monkeypatch):
    def exported(name):
        with Index(kit.data) as index:
            index.static(output=kit.home / name)
        return files_of(kit.home / name)

    pages = {f"{n}.html": page(f"<p>Otter {word(n)}.", f"Page {n}") for n in range(9)}
    kit.crawl_files(pages | {"hr/pay.html": page("<p>Salaries.")})
    kit.configure("access.cnf", f"Restrict {BASE}hr/ @hr")
    alone = exported("alone")
    monkeypatch.setattr(exporting, "LEAST_FOR_WORKER", 0)
    monkeypatch.setattr(exporting, "core_count", lambda: 2)
    assert exported("apart") == alone and "salaries" not in text_of(kit.home / "apart")

    piece_size = exporting._piece_size

    def with_a_publish(*arguments):
        kit.crawl_files({"00.html": page("<p>Too late.")})
        return piece_size(*arguments)

    monkeypatch.setattr(exporting, "_piece_size", with_a_publish)
    assert exported("overtaken") == alone


def test_the_scripts_get_their_constants_from_the_server(kit, monkeypatch):
    monkeypatch.setattr(ReadingRules, "window", 4_321)
    kit.crawl_files({"a.html": page("<p>Otter.")})
    with Index(kit.data) as index:
        index.static(output=kit.home / "search")
    scripts = [path.read_text() for path in (kit.home / "search").glob("*.js")]
    assert sum('"window":4321' in script for script in scripts) == 1
    assert not any("constantsOf" in script for script in scripts)
