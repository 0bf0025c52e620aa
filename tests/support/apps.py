"""Small sites with the structures of a blog and a shop. Each is a function of the request."""

import random
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.site import Reply, page, word

MENU = '<nav><a href="/">Home</a></nav>'


def story(number):
    rng = random.Random(number)
    return " ".join([word(number), *(word(rng.randrange(5_000, 9_000)) for _ in range(30))]) + "."


def title(number):
    return f"News of {word(1_000 + number)}"


def post(number, tag):
    header = f'<h1>{title(number)}</h1><time datetime="2020-01-{1 + number % 28:02}">Then</time>'
    footer = f'<p><a href="/tag/{tag}/">{tag}</a></p>'
    article = f"<article><header>{header}</header>{footer}<p>{story(number)}</article>"
    return page(f"{MENU}<main>{article}</main>", f"{title(number)} | Town")


# The ways in which themes show an item of a list.
TEASERS = {
    "heading": '<article><h2><a href="{url}">{title}</a></h2><p>{text}</p></article>',
    "card": '<a href="{url}"><div><h3>{title}</h3><p>{text}</p></div></a>',
    "read_more": '<div><h3>{title}</h3><p>{text}</p><p><a href="{url}">Read more</a></p></div>',
    "line": '<li><a href="{url}">{title}</a> – {text}</li>',
    "row": '<table><tr><td><a href="{url}">{title}</a></td><td>{text}</td></tr></table>',
}


def teasers(numbers, style="heading", query=""):
    return "".join(
        TEASERS[style].format(url=f"/post/{n}{query}", title=title(n), text=story(n)[:150] + "…")
        for n in numbers
    )


def listing(name, body, head=""):
    return page(f"{MENU}<main><h1>{name}</h1>{body}</main>", f"{name} | Town", head)


def blog(style):
    """Return twelve posts, with a home page and three tags that list them."""
    tags = ("otters", "voles", "newts")
    pages = {f"/post/{n}": post(n, tags[n % 3]) for n in range(12)}
    pages["/"] = listing("Latest", teasers(range(12), style))
    for at, tag in enumerate(tags):
        pages[f"/tag/{tag}/"] = listing(tag, teasers(range(at, 12, 3), style))
    return pages


def shop(count, filters, per_page=5, carries_filters=False):
    """Return a shop whose every list links to each further filter, and to its next page."""

    def values_of(number):
        rng = random.Random(number)
        return {name: rng.choice(values) for name, values in filters.items()}

    def answer(handler):
        parts = urlsplit(handler.path)
        if parts.path.startswith("/post/"):
            canonical = f'<link rel="canonical" href="{parts.path}">'
            return post(int(parts.path[6:]), "none").replace("</head>", canonical + "</head>")
        if parts.path != "/":
            return Reply("gone", 404)
        chosen = dict(parse_qsl(parts.query))
        at = int(chosen.pop("page", 0))
        wanted = {name: value for name, value in chosen.items() if name != "sort"}
        found = [n for n in range(count) if wanted.items() <= values_of(n).items()]
        random.Random(chosen.get("sort", "")).shuffle(found)
        controls = [chosen | {name: v} for name, each in filters.items() for v in each]
        controls += [chosen | {"sort": order} for order in ("price", "name")]
        controls += [chosen | {"page": at + 1}] * (len(found) > (at + 1) * per_page)
        links = "".join(f'<li><a href="/?{urlencode(each)}">Show</a>' for each in controls)
        carried = f"?{urlencode(chosen)}" * bool(carries_filters and chosen)
        shown = teasers(found[at * per_page : (at + 1) * per_page], query=carried)
        return listing("Shop", f"<p>{len(found)} products</p>{shown or '<p>None.'}<ul>{links}</ul>")

    return {"*": answer}
