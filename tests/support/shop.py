"""A small shop whose products describe themselves in each of the usual ways."""

import json

from tests.support.site import page


def product(name, brand, price, **more):
    data = {"@type": "Product", "name": name, "brand": {"name": brand}, "offers": {"price": price}}
    script = f'<script type="application/ld+json">{json.dumps(data | more)}</script>'
    return page(f"<h1>{name}</h1><p>A radio for the {name.split()[0].lower()}.", name, script)


MICRODATA = """<div itemscope itemtype="https://schema.org/Product">
<h1 itemprop=name>Boat radio</h1>
<p itemprop=brand itemscope><span itemprop=name>SÖNY</span></p>
<img itemprop=image src=boat.svg alt="">
<p itemprop=offers itemscope><span itemprop=price>1.299,00 €</span></div>"""
OPEN_GRAPH = """<meta property="product:brand" content="Bang &amp; Olufsen">
<meta property="product:price:amount" content="250"><meta name="searchkit:colour" content="teal">
<meta name="searchkit:colour" content="<b>red</b>">"""
PAGES = {
    "kitchen.html": product("Kitchen radio", "Sony", "99.50", sku="KR-100", image="/kitchen.svg"),
    "garden.html": product("Garden radio", "Sony", 100, category="Outdoors"),
    "car.html": product("Car radio", "Acme", "$180"),
    "boat.html": page(MICRODATA, "Boat radio"),
    "desk.html": page("<p>A radio for the desk.", "Desk radio", OPEN_GRAPH),
    "guide.md": "---\ntitle: Guide\nauthor: Front desk\ntags: [care, repair]\n---\nRadio care.",
}
