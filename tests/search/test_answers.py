"""A result leads to the right section and the right translation, and a query means what it says."""

import pytest

from tests.support.kit import BASE
from tests.support.site import page

pytestmark = pytest.mark.each_backend
FILLER = "<p>" + "Nothing of note happens here, day after day. " * 30
GOUT = page(
    "<h1>Gout</h1><h2 id=what>What is gout?</h2><p>Gout is gout, and gout can be treated."
    f"{FILLER}<h2 id=care>Treatments</h2><p>Rest and ice.<h2 id=test>Diagnosis</h2><p>A needle.",
    "Gout",
)


def first(kit, *arguments):
    return kit.json("search", *arguments)["results"][0]


def test_the_words_beyond_the_title_choose_the_section(kit):
    kit.crawl_files({"gout.html": GOUT, "b.html": page("Voles gnaw")})
    hit = first(kit, "how is gout treated")
    assert (hit["section"]["url"], hit["snippet"]) == (BASE + "gout.html#care", "Rest and ice.")
    assert first(kit, "gout diagnosed")["section"]["title"] == "Diagnosis"
    judged = kit.home / "judged.tsv"
    judged.write_text("s\tgout treated\tgout.html#care\ns\tgout needle\tgout.html#what\n")
    assert kit.json("evaluate", judged)["all"]["section"] == 0.5


def test_words_far_apart_each_get_a_fragment(kit):
    kit.crawl_files(
        {"a.html": page(f"<p>An otter came.{FILLER * 2}A heron stood.{FILLER}A vole hid.", "A")}
    )
    hit = first(kit, "vole otter heron")
    assert [hit["snippet"][slice(*mark)] for mark in hit["marks"]["snippet"]] == [
        "otter",
        "heron",
        "vole",
    ]
    assert hit["snippet"].count(" … ") == 2 and len(hit["snippet"]) < 300


TEXTS = {
    "en": "The command apt-get installs the packages that you name.",
    "de": "Der Befehl apt-get installiert die Pakete, die man ihm nennt.",
    "fr": "La commande apt-get installe les paquets que vous lui indiquez.",
}
MANUAL = {
    f"{code}/apt.html": page(f"<p>{text}", f"Apt {code}", lang=code) for code, text in TEXTS.items()
}
MANUAL |= {
    "ja-JP/apt.html": page(f"<p>{TEXTS['en']}", "コマンド", lang=""),
    "en/other.html": page("<p>See apt-get for that."),
    "hr/index.html": page("<p>Ask the staff about the otter in the pond."),
    "it/index.html": page("<p>Ask the helpdesk about the otter in the server room."),
}


def test_translations_are_one_result(kit):
    kit.crawl_files(MANUAL)
    answer = kit.json("search", "apt-get")
    assert (answer["total"], answer["matches"]) == (2, 5)
    (hit,) = (hit for hit in answer["results"] if hit["translations"])
    assert hit["url"] == BASE + "en/apt.html"
    assert hit["translations"] == [
        {"lang": code[:2], "url": f"{BASE}{code}/apt.html"} for code in ("de", "fr", "ja-JP")
    ]
    assert "/de/apt.html" in kit.found("apt-get", "--prefer-lang", "de-AT")
    assert kit.found("apt-get commande paquets", "--prefer-lang", "de")[0] == "/fr/apt.html"
    assert kit.found("apt-get lang:ja") == ["/ja-JP/apt.html"]
    pages = [kit.json("search", "apt-get", "--limit", 1, "--page", n) for n in (1, 2, 3)]
    assert [hit for one in pages for hit in one["results"]] == answer["results"]
    assert len(kit.found("otter")) == 2 and kit.found("otter lang:it") == []

    kit.run("pin", "“tool”", BASE + "en/apt.html")
    assert kit.found("tools", "--prefer-lang", "de") == ["/de/apt.html"]

    kit.configure("access.cnf", f"Restrict {BASE}fr/ clerk")
    assert "/fr/" not in kit.run("search", "apt-get", "--as", "", "--json").stdout


def test_hreflang_joins_only_pages_that_agree(kit):
    def linked(text, code, *others):
        named = (f'<link rel=alternate hreflang={tag} href="{url}">' for tag, url in others)
        return page(f"<p>{text}", head="".join(named), lang=code)

    pair = (("en", "tools.html"), ("de", "werkzeug.html"))
    pages = {
        "tools.html": linked(TEXTS["en"], "en", *pair),
        "werkzeug.html": linked(TEXTS["de"], "de", *pair),
    }
    kit.crawl_files(pages | {"x.html": linked(TEXTS["fr"], "fr", ("en", "https://other.test/"))})
    assert sorted(kit.found("apt-get", "--prefer-lang", "de")) == ["/werkzeug.html", "/x.html"]


def test_the_web_keeps_readers_apart(kit):
    kit.crawl_files(MANUAL)
    for header, given, code in (("fr;q=0.5, de", "", "de"), ("fr", "", "fr"), ("fr", "de", "de")):
        reply = kit.cgi(q="apt-get", pl=given, environment={"HTTP_ACCEPT_LANGUAGE": header})
        assert f"{BASE}{code}/apt.html" in reply.select("//h2/a/@href")
        name = {"de": "Deutsch", "fr": "Français"}[code]
        assert reply.select("//select[@name='lang']/option/text()")[0].endswith(f"{name} first")


def test_capitals_are_words_where_the_site_has_the_phrase(kit):
    kit.crawl_files(
        {"a.txt": "Write x IS NOT NULL here", "b.txt": "A fox is here", "c.txt": "A red fox"}
    )
    assert kit.found("IS NOT NULL")[0] == kit.found("NOT NULL")[0] == "/a.txt"
    assert kit.found("y IS NOT NULL")[0] == "/a.txt"
    answer = kit.json("search", "fox NOT red")
    assert (answer["total"], answer["excluded"]) == (1, ["red"])
    assert "are left out" in kit.cgi(q="fox -red").text and len(kit.found("*")) == 3


def priced(name, price):
    return page(
        f"<h1>{name}</h1><p>In stock", name, f'<meta name="searchkit:price" content="{price}">'
    )


def test_an_order_lists_the_pages_with_all_the_words(kit):
    kit.crawl_files({"a.html": priced("Digital camera", 90), "b.html": priced("Digital DVD", 2)})
    assert kit.found("the digital camera", "--sort", "price") == ["/a.html"]
    assert kit.found("digital camera", "--sort", "price", "--some-words") == ["/b.html", "/a.html"]
    assert kit.found("camera dvd otter", "--sort", "price") == ["/b.html", "/a.html"]
    assert kit.cgi(q="digital camera", s="price").select("//a[contains(@href, 'some=on')]")


def test_unfinished_codes_and_names(kit):
    names = ("Player MB276LLA", "CREATE TABLE", "to_char", "Create a tab, and change a tab")
    kit.crawl_files({f"{n}.html": priced(name, 1) for n, name in enumerate(names)})
    for query, number in (("MB276LL/A", 0), ("mb-276l", 0), ("create tab", 1), ("to_ch", 2)):
        assert kit.found(query, "--partial")[0] == f"/{number}.html", query


def test_half_a_code_finds_it_however_the_site_writes_it(kit):
    names = ("Camera DSCW150", "Camera DSC-T700", "Camcorder HDRSR11", "Sold with a strap")
    kit.crawl_files({f"{n}.html": priced(name, 1) for n, name in enumerate(names)})
    for code, number in (("DSC-W150", 0), ("DSCT700", 1), ("HDR-SR11", 2)):
        for length in range(2, len(code) + 1):
            assert f"/{number}.html" in kit.found(code[:length], "--partial"), code[:length]
    assert kit.found("HDR-S", "--partial")[0] == "/2.html"


def test_a_slip_in_a_synonym_or_half_of_one_finds_its_pages(kit):
    groups = ["slacks trousers", 'bom "bill of materials"', "linen bluejay"]
    kit.configure("searchd.cnf", "".join(f"Synonyms {group}\n" for group in groups))
    kit.configure("access.cnf", f"Restrict {BASE}c.txt clerk")
    kit.crawl_files({"a.txt": "Linen trousers", "b.txt": "The BOM", "c.txt": "Project bluejay"})
    assert kit.json("search", "slakcs")["suggestion"] == "slacks"
    assert kit.json("search", "bill of materails")["results"][0]["url"] == BASE + "b.txt"
    assert kit.found("slac", "--partial") == ["/a.txt"]
    assert kit.found("bill of mat", "--partial", "--mode", "all") == ["/b.txt"]
    for typed in (["bluejya"], ["bluej", "--partial"]):
        assert "bluejay" not in kit.run("search", *typed, "--as", "", "--json", status=1).stdout


def test_a_last_long_vowel_may_be_left_out(kit):
    texts = ("新しいユーザを追加します。", "サーバーを再起動します。", "コピペ")
    kit.crawl_files({f"{n}.html": page(f"<p>{text}", lang="ja") for n, text in enumerate(texts)})
    hit = first(kit, "ユーザー")
    assert [hit["snippet"][slice(*mark)] for mark in hit["marks"]["snippet"]] == ["ユーザ"]
    assert kit.found("+ユーザー") == kit.found("ユーザーの名前") == ["/0.html"]
    assert (kit.found("サーバ"), kit.found("コピー")) == (["/1.html"], [])


def test_an_excerpt_says_more_than_the_title(kit):
    about = '<meta name="description" content="How to lift water.">'
    kit.crawl_files(
        {
            "a.html": page("<div>Otter pump</div><h2>Fitting</h2><p>Under the sink.", "Otter pump"),
            "b.html": page("<h1>Heron pump</h1>", "Heron pump", about),
            "c.html": page("<h1>Vole pump</h1>", "Vole pump | Shop"),
        }
    )
    snippets = [first(kit, word)["snippet"] for word in ("otter", "heron", "vole")]
    assert snippets == ["Under the sink.", "How to lift water.", ""]


def test_the_title_and_the_cached_copy_lead_to_the_excerpt(kit):
    long = "<p>" + "Nothing of note happens here, day after day. " * 90 + "A needle is drawn."
    kit.crawl_files({"gout.html": GOUT, "long.html": page(f"<h1>Long</h1>{FILLER}{long}", "Long")})
    assert kit.cgi(q="how is gout treated").select("//h2/a/@href") == [BASE + "gout.html#care"]
    for name, query, start in (
        ("gout", "how is gout treated", "Treatments"),
        ("long", "drawn", "A needle"),
    ):
        (landing,) = kit.cgi(q=query, ch=f"{BASE}{name}.html").select("//*[@id='sk-match']")
        assert landing.text_content().startswith(start)


def test_a_corrected_search_finds_what_the_right_spelling_does(kit):
    kit.configure("searchd.cnf", "Synonyms bicycle bike")
    kit.crawl_files({"a.txt": "A bicycle", "b.txt": "A bike"})
    assert kit.json("search", "bicylce")["total"] == 2
    (kept,) = kit.cgi(q="bicylce", correct="off").select("//form//input[@name='was']/@value")
    assert kit.cgi(q="bicycel", correct="off", was=kept, format="json").json()["corrected"]


def test_filters_that_leave_nothing_can_be_undone(kit):
    kit.crawl_files({"a.html": priced("Camera", 90), "b.html": priced("Camera bag", 9)})
    reply = kit.cgi(q="camera", f="price:1..2")
    assert "with these filters" in reply.text and "spelling" not in reply.text
    assert reply.select("//input[@name='to']/@value") == ["2"]


def test_the_cached_copy_keeps_spans_and_numbers(kit):
    table = "<table><tr><td rowspan=2>a<td colspan=2>b<tr><td>c<td>otter</table>"
    kit.crawl_files({"a.html": page(f"<ol start=3><li>Mix<li>Bake</ol>{table}")})
    copy = kit.cgi(q="otter", ch=BASE + "a.html")
    assert copy.select("//ol/li/@value") == ["3", "4"]
    rows = [
        [(cell.text_content().strip(), *cell.values()) for cell in row]
        for row in copy.select("//tr")
    ]
    assert rows == [[("a", "2"), ("b", "2")], [("c",), ("otter",)]]
    assert copy.select("//*[@id='sk-match']/mark/text()") == ["otter"]
