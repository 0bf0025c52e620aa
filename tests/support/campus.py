"""Builds a small site with news, events, a manual in versions, people and a shop."""

import json
from datetime import date, timedelta

from tests.support.kit import BASE
from tests.support.site import page


def day(offset):
    return (date.today() + timedelta(offset)).isoformat()


def post(title, age, text):
    published = f'<meta property="article:published_time" content="{day(-age)}">'
    return page(f"<h1>{title}</h1><p>{text}", title, published)


def event(offset, text):
    data = json.dumps({"@type": "Event", "name": "Open day", "startDate": day(offset)})
    script = f'<script type="application/ld+json">{data}</script>'
    return page(f"<h1>Open day</h1><p>{text}", "Open day", script)


def manual(version):
    return {
        f"docs/{version}/{name}.html": page(
            f"<h1>{name}</h1><p>How to {name} the telescope. It is new in {version}.", name
        )
        for name in ("mount", "focus", "clean", "store", "align")
    }


LONG_AGO = day(-2200)[:4]
PAGES = {
    "fees-old.html": post("Tuition fees", 2200, "Tuition fees stay as they were."),
    "fees-new.html": post("Tuition fees are set", 20, "The senate has agreed on them at last."),
    "open-past.html": event(-300, "Come to our open day. The open day has talks."),
    "open-next.html": event(30, "Come and see the laboratories."),
    "open-late.html": event(300, "Come and see the lecture halls."),
    "port.html": page("<h1>Ports</h1><p>A physical port is physical.", "UsePhysicalPort"),
    **manual("2.0"),
    **manual("3.1"),
}
PEOPLE = """id,Title,First name,Last name,Department,Phone,Room
ada,Professor,Ada,Byron,Physics,0123 456,B12
max,Dr,Max,Born,History,0123 789,C7
"""
PRODUCTS = """id,name,brand,category,price,in_stock,sold,memory,released
tv,Orion 40' LCD TV - OR40X100,Orion,Video > Televisions,400,yes,5,16 GB,2020-03-01
remote,Orion TV Remote Control,Orion,Video > Accessories,15,yes,9,,2021-03-01
stand,Stand for Orion TV OR40X100,Orion,Video > Accessories,60,yes,1,,
gone,Red Running Shoe,Swift,Shoes > Running,45,no,2,,2999-01-01
shoe,Red Running Shoe Pro,Swift,Shoes > Running,48,yes,900,8 GB,
sandal,Red Shoes Sandal,Swift,Shoes > Sandals,688,yes,0,128 GB,
sink,Stainless Steel Sink,Basin,Home,90,yes,3,,
silk,Silk Scarf,Basin,Home,30,yes,3,,
sine,Sine Wave Inverter,Basin,Home,30,yes,3,,
sine2,Sine Wave Generator,Basin,Home,31,yes,3,,
panel,4 ft. x 8 ft. Birch Panel,Basin,Home,25,yes,3,,
small,2 ft. x 4 ft. Birch Panel,Basin,Home,9,yes,3,,
pipe,2 in. Copper Pipe,Basin,Home,7,yes,3,,
ladder,Step Ladder,Basin,Ladders,80,yes,3,,
hook,Ladder Hook,Basin,Ladders,4,yes,3,,
paint,Wall Paint,Basin,Paint > Interior,20,yes,3,,
brush,Paint Brush,Basin,Paint > Supplies,2,yes,3,,
shelf,Oak Shelf,Basin,Home,20,yes,3,,
stud,2 in. x 6 in. x 9 ft. Stud,Basin,Home,20,yes,3,,
thin,1/2 in. Copper Pipe,Basin,Home,5,yes,3,,
"""


def build(kit, base=BASE):
    kit.write(PAGES)
    kit.run("crawl", kit.files, "--base-url", base, "--label", "Site")
    for label, rows in (("People", PEOPLE), ("Shop", PRODUCTS)):
        options = ("--url", base + "p/{id}", "--name", label, "--label", label)
        kit.run("records", "-", *options, stdin=rows)
    return kit
