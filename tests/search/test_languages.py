"""Each reader gets their translation, however the site says which pages translate each other."""

import pytest

from tests.support.kit import BASE
from tests.support.site import Reply, page

ENGLISH = "<p>The Otterpump lifts the water from the pond, and it does so all through the day."
GERMAN = "<p>Die Otterpump hebt das Wasser aus dem Teich, und sie tut das den ganzen Tag lang."
TAGS = ("en", "zh-Hans", "zh-Hant", "no", "pt-BR", "pt-PT", "ru")
FOLDERS = {
    f"{tag}/a.html": page(f"<p>Otterpump {number}", f"Pump {tag}", lang=tag)
    for number, tag in enumerate(TAGS)
}
FOLDERS |= {f"en/{number}.html": page(f"<p>Page {number}") for number in range(3)}
READERS = {
    "zh-TW": "zh-Hant",
    "zh-HK,zh,en": "zh-Hant",
    "zh": "zh-Hans",
    "nb": "no",
    "nn-NO": "no",
    "da": "no",
    "da,en": "en",
    "pt-AO": "pt-PT",
    "pt": "pt-BR",
    "uk": "en",
    "original,-": "en",
}


@pytest.mark.each_backend
def test_readers_are_matched_by_cldr(kit):
    kit.crawl_files(FOLDERS | {"b.html": page("<p>En pumpe.", "Pumpe", lang="nb")})
    for reader, tag in READERS.items():
        assert kit.found("otterpump", "--prefer-lang", reader) == [f"/{tag}/a.html"], reader
    assert len(kit.found("lang:nb")) == len(kit.found("lang:no")) == 2
    assert kit.cgi(q="otterpump").select(
        "//select[@name='lang']/option[contains(., 'Norsk')]/@value"
    ) == ["no"]


def test_a_choice_beats_a_preference(kit):
    partly = page(GERMAN + ENGLISH.replace("pond", "lake"), "Pumpe", lang="de")
    kit.crawl_files(FOLDERS | {"en/a.html": page(ENGLISH, "Pump"), "de/a.html": partly})

    def shown(reader, **options):
        reply = kit.cgi(environment={"HTTP_ACCEPT_LANGUAGE": reader}, **options)
        return [url.split("/")[3] for url in reply.select("//li/@data-url")]

    assert shown("de", q="otterpump") == ["de"]
    assert (
        shown("de", q="otterpump lake", lang="en") == shown("de", q="otterpump lang:en") == ["en"]
    )
    assert shown("de", q="otterpump", f="lang:en") == ["en"]
    assert shown("de,zh-TW", q="otterpump", lang="zh") == ["zh-Hant"]
    assert shown("zh-CN", q="otterpump lang:zh-TW") == ["zh-Hant"]
    reply = kit.cgi(q="otterpump", environment={"HTTP_ACCEPT_LANGUAGE": "de"})
    (menu,) = reply.select("//form//select")
    assert menu[0].text == "All languages, Deutsch first"


@pytest.mark.each_backend
@pytest.mark.parametrize("declared", ["", "de"])
def test_a_filter_takes_the_language_of_the_text_and_that_of_the_folder(kit, declared):
    untranslated = page(ENGLISH * 3, "Pump", lang=declared)
    kit.crawl_files({"de/a.html": untranslated, "de/b.html": page(GERMAN, "Pumpe", lang="de")})
    assert kit.found("pond lang:en") == kit.found("pond lang:de") == ["/de/a.html"]
    assert kit.found("Teich lang:en") == []


def test_folders_with_a_script_or_three_letters(kit):
    tags = ("en", "sr-Latn", "sr-Cyrl", "fil", "zh-Hans-CN")
    kit.crawl_files({f"{tag}/a.html": page(f"<p>Otterpump {tag}", lang=tag) for tag in tags})
    assert kit.found("otterpump", "--prefer-lang", "sr-RS") == ["/sr-Cyrl/a.html"]
    assert "Srpski" in kit.cgi(q="otterpump").text


def alternates(tag, english, german):
    links = (("en", english), ("de", german), ("x-default", english))
    return "".join(
        f'<{tag} rel="alternate" hreflang="{code}" href="{url}"/>' for code, url in links
    )


def sitemap(*pair):
    listed = (f"<url><loc>{url}</loc>{alternates('xhtml:link', *pair)}</url>" for url in pair)
    return f'<urlset xmlns:xhtml="http://www.w3.org/1999/xhtml">{"".join(listed)}</urlset>'


@pytest.mark.parametrize("options", [[], ["--base-url", BASE]])
@pytest.mark.parametrize("place", ["head", "sitemap"])
@pytest.mark.parametrize(
    ("files", "paths"),
    [
        (("pump.html", "pumpe.html"), ("pump.html", "pumpe.html")),
        (("pump.html", "de/pumpe.html"), ("pump", "de/pumpe")),
        (("index.html", "de/index.html"), ("", "de/")),
        (("pump/index.html", "pumpe/index.html"), ("pump", "pumpe")),
    ],
)
def test_links_to_the_public_address_hold_in_a_folder(kit, files, paths, place, options):
    pair = ["https://public.test/docs/" + path for path in paths]
    head = alternates("link", *pair) if place == "head" else ""
    texts = page(ENGLISH, "Pump", head), page(GERMAN, "Pumpe", head, "de")
    kit.write(dict(zip(files, texts, strict=True)))
    kit.write({"sitemap.xml": sitemap(*pair)} if place == "sitemap" else {})
    kit.run("crawl", kit.files, *options)
    (result,) = kit.json("search", "otterpump", "--prefer-lang", "de")["results"]
    assert (result["title"], len(result["translations"])) == ("Pumpe", 1)


def test_a_link_header_and_a_sitemap_name_translations(kit, serve):
    header = {
        "Link": '</pump>; rel="alternate"; hreflang="en", </pumpe>; rel=alternate; hreflang=de'
    }
    site = serve(
        {
            "/": page('<a href="pump">a</a> <a href="weir">b</a> <a href="wehr">c</a>', "Home"),
            "/pump": Reply(page(ENGLISH, "Pump"), headers=header),
            "/pumpe": Reply(page(GERMAN, "Pumpe", lang="de"), headers=header),
            "/weir": page("<p>The Reedweir holds.", "Weir"),
            "/wehr": page("<p>Das Reedweir hält.", "Wehr", lang="de"),
        }
    )
    kit.run("crawl", site.url)
    assert kit.found("otterpump", "--prefer-lang", "de") == ["/pumpe"]
    assert len(kit.found("reedweir")) == 2
    site.pages["/sitemap.xml"] = Reply(
        sitemap(site.url + "weir", site.url + "wehr"), type="text/xml"
    )
    kit.run("crawl")
    assert kit.found("reedweir", "--prefer-lang", "de") == ["/wehr"]
    site.pages["/weir"] = page("<p>The Reedweir holds well.", "Weir")
    kit.run("push", site.url + "weir")
    assert kit.found("reedweir") == ["/weir"]
    site.pages["/sitemap.xml"] = Reply("<urlset/>", type="text/xml")
    kit.run("crawl")
    assert len(kit.found("reedweir")) == 2


def test_a_partly_translated_page_is_stemmed_in_both_languages(kit):
    text = ENGLISH * 9
    kit.crawl_files(
        {
            "title.html": page(text, "Настройка принтера"),
            "aside.html": page(text + "<p>Здесь описана установка нового принтера.", "Aside"),
            "de-DE/a.html": page(text + "<h2>Häuser</h2>", "Printing", lang=""),
            "de-DE/b.html": page(GERMAN, "Pumpe", lang=""),
        }
    )
    assert sorted(kit.found("принтеров")) == ["/aside.html", "/title.html"]
    assert kit.found("Häusern") == ["/de-DE/a.html"]
