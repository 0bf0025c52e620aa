"""Pages and files as ordinary programs write them give what a person sees in them."""

import io
import json
import tarfile
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from searchkit.extract.converter import without_spaces_in_words
from searchkit.extract.dates import parse_date
from searchkit.text.money import decimals_of, forms, with_sign
from tests.extract.test_html import URL, read
from tests.extract.test_office import made_by_pandoc
from tests.support.kit import program
from tests.support.pdf import pdf, scanned
from tests.support.site import Reply, page

ARTICLE = "Otters swim up the river in spring, and eat the eels that they find on their way there."
WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
EXCEL = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@pytest.mark.parametrize(
    "markup",
    [
        f"<main><h1>Otters</h1><p>Loading…</main><div hidden id=S:0><p>{ARTICLE}</div>",
        f"<main><h1>Otters</h1><div class=skeleton></div></main><div><p>{ARTICLE * 3}</div>",
        f"<main><h1>River</h1>Please wait</main><script src=a></script><noscript><p>{ARTICLE}",
        f"<p>Please wait</p><noscript><article><p>{ARTICLE}</article></noscript>",
        f"<noscript><main><p>{ARTICLE}</main></noscript><main><p>One moment</main>",
    ],
)
def test_text_that_comes_beside_a_placeholder(markup):
    assert ARTICLE in " ".join(read(markup).blocks)


def test_a_main_of_links_takes_no_footer():
    links = "".join(f"<li><a href={n}>Chapter number {n}</a>" for n in range(4))
    assert ARTICLE not in str(read(f"<main><h1>A</h1>{links}</main><div>{ARTICLE * 9}").blocks)


@pytest.mark.parametrize(
    "skipped",
    [
        "video", "canvas", "noscript", "template", "datalist", "button type=submit", "nav",
        "section data-searchkit-ignore", "ul role=navigation", "form role=search", "aside",
    ],
)  # fmt: skip
@pytest.mark.parametrize("unclosed", ["<div>", "<table><tr><td>"])
def test_an_unclosed_element_ends_with_the_skipped_one_around_it(skipped, unclosed):
    markup = f"<p>{ARTICLE}</p><{skipped}>{unclosed}menu</{skipped.split()[0]}><p>after"
    assert read(markup).blocks == [ARTICLE, "after"]


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("<a href=#1>1</a>import a\n<a href=#2>2</a>42\n<i>3</i>été", "1 import a\n2 42\n3 été"),
        ("<span><b>9</b>a</span><span><b>10</b>b</span><span><b>11</b>c</span>", "9 a\n10 b\n11 c"),
        ("<b>1</b>x = <b>2</b>;\n<b>2</b>y<b>3</b>", "1 x = 2;\n2 y3"),
        ("utf<b>8</b>", "utf8"),
    ],
)
def test_line_numbers_stand_apart(code, text):
    (block,) = read(f"<pre>{code}</pre>").blocks
    assert block == text


@pytest.mark.parametrize("label", ["", '<h style="display:none">Pragma</h>'])
def test_an_anchor_at_the_end_of_an_unclosed_paragraph_names_what_follows(label):
    items = (f'<a name="{n}"></a>{label}<hr><p><b>PRAGMA {n};</b></p><p>About {n}.\n' for n in "ab")
    document = read("<p>Start " + "".join(items))
    anchors = dict(zip(document.blocks, document.anchors, strict=True))
    assert [anchors[text] for text in ("Start", "About a.", "About b.")] == ["", "a", "b"]


@pytest.mark.parametrize(
    "written", ["2014-5-6", "2014/05/06", "2014-5-6T2:00+02:00", "2014-05-06 00:00:00 +0000 UTC"]
)
def test_dates_as_templates_write_them(written):
    assert parse_date(written) == datetime(2014, 5, 6, tzinfo=UTC).timestamp()
    markup = f'<article><h1>A</h1><footer><abbr class="published" title="{written}">May</abbr>'
    assert read(markup).modified == parse_date(written)


def stating(*objects, around="{}"):
    script = '<script type="application/ld+json">' + around + "</script>"
    return "".join(script.replace("{}", json.dumps(item)) for item in objects) + "<h1>Brush</h1>"


def product(**offer):
    return {"@type": "Product", "name": "Brush", "offers": offer}


YEN = {"price": "12000", "priceCurrency": "JPY"}
FEE = {"price": 500, "priceCurrency": "JPY"}
GRAMS = {"value": 100, "unitCode": "GRM"}
PACKAGE = {"value": 250, "unitCode": "GRM", "valueReference": GRAMS}
LISTED = {"priceType": "https://schema.org/ListPrice", "price": 20000}
OWNER = {"@type": "OnlineStore", "name": "Acme", "image": "/logo.png", "brand": "Acme"}
SCOPE = 'itemscope itemtype="https://schema.org/Product"'


@pytest.mark.parametrize(
    "markup",
    [
        stating(product(**YEN), around="//<![CDATA[\n{}\n//]]>"),
        stating(product(**YEN), around="/*<![CDATA[*/{}/*]]>*/"),
        stating(product(**YEN), around="<!--\n{}\n-->"),
        stating(OWNER, product(**YEN)),
        stating(OWNER | {"@type": "Dentist", "telephone": "1"}, product(**YEN)),
        stating(product(priceSpecification=[LISTED, YEN])),
        stating(product(price=12000, priceSpecification=[LISTED, YEN])),
        stating(product(priceSpecification=[{"@type": "DeliveryChargeSpecification", **FEE}, YEN])),
        stating(product(priceSpecification=[{"priceComponentType": "Installment", **FEE}, YEN])),
        stating(product(priceSpecification=[FEE | {"referenceQuantity": GRAMS}, YEN])),
        stating(product(priceSpecification=[FEE | {"unitCode": "KGM"}, YEN])),
        stating(product(priceSpecification=[FEE | {"name": "Shipping cost"}, YEN])),
        stating(product(priceSpecification=[FEE | {"referenceQuantity": "100 g"}, YEN])),
        stating(product(priceSpecification=YEN | {"unitCode": "MON"})),
        stating(product(priceSpecification=YEN | {"referenceQuantity": PACKAGE})),
        stating({"@type": "Product", "offers": [YEN, {"price": 80, "priceCurrency": "USD"}]}),
        stating({"@type": "ProductGroup", "hasVariant": [product(priceSpecification=YEN)]}),
        stating(
            {"@type": "ProductGroup", "@id": "#all", "url": URL},
            product(**YEN) | {"isVariantOf": {"@id": "#all"}, "url": URL + "?size=s"},
        ),
        f'<div {SCOPE}><data itemprop=price value="12000">1.2万</data>'
        "<meta itemprop=priceCurrency content=JPY></div>",
        '<meta property="product:price:amount" content="12000">'
        '<meta property="product:price:currency" content="jpy">',
        '<meta name="searchkit:price" content="12,000円">',
    ],
)
def test_the_price_that_is_asked(markup):
    assert read(markup).fields == {"currency": ["JPY"], "price": [12000]}


def test_a_price_per_100_g_in_microdata_is_no_price():
    quantity = "<p itemprop=referenceQuantity itemscope><meta itemprop=value content={}></p>"
    offer = f"<div {SCOPE}><div itemprop=priceSpecification itemscope><b itemprop=price>2</b>"
    prices = [read(offer + quantity.format(count)).fields.get("price") for count in (100, 1)]
    assert prices == [None, [2]]


def test_links_in_microdata():
    markup = (
        f"<div {SCOPE}><a itemprop=image href=/a.png>Zoom</a><a itemprop=brand href=/b>Acme</a>"
    )
    assert read(markup).fields == {"brand": ["Acme"], "image": ["http://site.test/a.png"]}


def test_a_directorys_page_is_about_its_business():
    assert read(stating(OWNER | {"name": "Brush"})).fields["brand"] == ["Acme"]


@pytest.mark.parametrize(
    ("currency", "language", "shown"),
    [
        ("JPY", "en", "¥12"),
        ("USD", "en", "$12.00"),
        ("EUR", "de", "12.00\xa0€"),
        ("CHF", "en", "CHF\xa012.00"),
        ("", "fr", "12.00"),
    ],
)
def test_a_price_in_its_usual_form(currency, language, shown):
    sign, decimals = forms().get(currency, (currency, 2))
    assert with_sign(f"{12:.{decimals_of(12, decimals)}f}", sign, language) == shown


def test_a_tiny_price():
    assert read(stating(product(price=0.00005))).fields["price"] == [0.00005]


def test_a_query_string_is_sent_in_its_pages_charset(kit, serve):
    home = '<meta charset="windows-1252"><a href="/é?q=é">Café</a>'.encode("cp1252")
    site = serve({"/": Reply(home, type="text/html"), "/%C3%A9?q=%E9": page("otter")})
    kit.run("crawl", site.url)
    assert kit.found("otter") == ["/%C3%A9?q=%E9"]


def test_the_results_page_shows_the_currency(kit):
    kit.crawl_files({"a.html": page(stating(product(**YEN)) + "<p>For otters")})
    assert "¥12,000<" in kit.cgi(q="otters").text and kit.found("jpy") == []


def changed(archive, members):
    written = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(written, "w") as new:
        for name in {*old.namelist(), *members}:
            change = members.get(name, ("", ""))
            is_new = isinstance(change, str)
            new.writestr(
                name, change if is_new else old.read(name).replace(*map(str.encode, change))
            )
    return written.getvalue()


@pytest.mark.parametrize(
    ("name", "chunk"),
    [
        ("a.html", "<meta charset=utf-8><p>Café otter"),
        (
            "a.mht",
            'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n--b\n'
            "Content-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n"
            "\n<p>Caf=C3=A9 ot=\nter\n--b--",
        ),
    ],
)
def test_html_within_a_word_file(name, chunk):
    relation = f'<Relationship Id="c" Type="http://x/aFChunk" Target="{name}"/></Relationships>'
    members = {
        "word/document.xml": ("<w:sectPr", '<w:altChunk r:id="c"/><w:sectPr'),
        "word/_rels/document.xml.rels": ("</Relationships>", relation),
        f"word/{name}": chunk,
    }
    assert read(changed(made_by_pandoc("docx", "First"), members), WORD).blocks == [
        "First",
        "Café otter",
    ]


@pytest.mark.parametrize(("code", "shown"), [("0000000", "0000012"), ("\\A000\\-00", "A000-12")])
def test_a_padded_number_in_excel(code, shown):
    with tarfile.open(Path(__file__).with_name("office.tar.xz")) as archive:
        book = archive.extractfile("sheets.xlsx").read()
    padded = changed(book, {"xl/styles.xml": ('formatCode="General"', f'formatCode="{code}"')})
    assert f"Stapler · {shown}" in read(padded, EXCEL).blocks


def test_numbers_and_spellings_find_each_other(kit):
    texts = (
        "chair 0517 in a grey colour",
        "chair 4172 in any color",
        "chair for a tour, organized",
    )
    kit.crawl_files({f"{n}.txt": text for n, text in enumerate(texts)})
    expected = {"517": [0], "0004172": [1], "colour": [0, 1], "color": [1, 0], "gray": [0]}
    for query, numbers in (expected | {"organised": [2], "four": []}).items():
        assert kit.found(query) == [f"/{n}.txt" for n in numbers], query


def test_front_matter_that_says_nothing():
    assert read("---\n---\nOtters\n\n---\nVoles", "text/markdown").blocks == ["Otters", "Voles"]
    unset = "---\ntitle: null\nauthor: ~\nimage: false\ntags: [null, a]\nsku: 0517\n---\n# Otters"
    document = read(unset, "text/markdown")
    assert (document.title, document.fields) == ("Otters", {"sku": ["0517"], "tag": ["a"]})


@pytest.mark.parametrize("kind", ["text/plain", "text/markdown", "text/csv"])
def test_a_text_that_mentions_a_charset(kind):
    (block,) = read("Write `<meta charset=koi8-r>` for café", kind).blocks
    assert "<meta charset=koi8-r>" in block and block.endswith("café")


@pytest.mark.parametrize(
    ("subject", "title"),
    [
        (b"=?windows-874?B?ysfRyrTV?=", "สวัสดี"),
        (b"Re: =?iso-8859-8-i?B?+ezl7Q==?=", "Re: שלום"),
        ("Grüße aus Köln".encode("latin-1"), "Grüße aus Köln"),
        ("Grüße\r\n aus Köln".encode(), "Grüße aus Köln"),
    ],
)
def test_a_mails_headers(subject, title):
    mail = read(b"To: .NET Team <a@example.org>\nSubject: %s\n\nHello" % subject, "message/rfc822")
    assert (mail.title, mail.blocks) == (title, ["Hello", "To: .NET Team <a@example.org>"])


def test_a_mail_that_is_only_an_attachment():
    head = b"Subject: Scan\nContent-Type: application/pdf; name=scan.pdf\n\n"
    assert read(head + pdf([["Boiler"]]), "message/rfc822").blocks == ["scan.pdf", "Boiler"]


def test_a_forms_values_on_the_parent_field():
    widget = "<< /Type /Annot /Subtype /Widget /Rect [9 9 99 29] /Parent {} 0 R >>"
    fields = [
        "<< /FT /Tx /T (name) /V (Heron) /Kids [8 0 R] >>",
        widget.format(7),
        "<< /FT /Tx /T (pin) /Ff 8192 /V (secret) /Kids [10 0 R] >>",
        widget.format(9),
    ]
    form = pdf([["Form."]], None, "8 0 R 10 0 R", fields, "7 0 R 9 0 R")
    assert read(form, "application/pdf").blocks == ["Form.", "Heron"]


def test_rotated_scans(kit):
    program("tesseract")
    kit.configure("spider.cnf", "Ocr eng")
    kit.crawl_files(
        {f"{turn}.pdf": scanned(pdf([[ARTICLE] * (turn // 45)]), turn) for turn in (180, 270)}
    )
    assert sorted(kit.found("otters")) == ["/180.pdf", "/270.pdf"]


def test_japanese_as_tesseract_writes_it():
    assert (
        without_spaces_in_words("図 書 館 は\n休 み で す 。 Open at 9")
        == "図書館は休みです。 Open at 9"
    )


def test_a_section_goes_on_after_a_note():
    markup = "<h3 id=a>Vacuum</h3><p>Before<div><h3>Tip</h3><p>Aside</div><p>After"
    assert read(markup).anchors == ["a", "a", "", "", "a"]
