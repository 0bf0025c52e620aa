"""Runs the command `mcp` for the SDK's own client."""

import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters

from tests.support import shop
from tests.support.kit import BASE, ROOT
from tests.support.site import page

MANUAL = """<h1>Manual</h1><h2 id=wal>Journal</h2><p>A checkpoint.
<h3 id=size>Size</h3><p>Small.<h2 id=x>Rest</h2>"""


def test_an_assistant_searches_and_reads(kit):
    kit.configure("access.cnf", f"Restrict {BASE}car @hr")
    unkept = page("walrus", head='<meta name="robots" content="noarchive">')
    long = MANUAL + "".join(f"<p>Line {n} of a long text." for n in range(900))
    kit.crawl_files(shop.PAGES | {"manual.html": page(long), "unkept.html": unkept})
    arguments = [str(ROOT / "bin" / "mcp")]
    command = StdioServerParameters(command=sys.executable, args=arguments, env=kit.environment)

    async def visit():
        async with Client(command) as client:

            async def call(tool, **given):
                result = await client.call_tool(tool, given)
                return result.content[0].text if result.is_error else result.structured_content

            tools = (await client.list_tools()).tools
            assert {e.name: e.annotations.read_only_hint for e in tools} == {
                "search": True,
                "read_page": True,
            }
            found = await call(
                "search", query="radio", filters={"price": "100..999"}, facets=["brand"]
            )
            assert [each["value"] for each in found["facets"]["brand"]] == [
                "Bang & Olufsen",
                "Sony",
            ]
            (hit,) = (await call("search", query="checkpoint"))["results"]
            assert hit["link"] == BASE + "manual.html#wal"
            section = await call("read_page", url=hit["link"])
            assert section["text"] == "## Journal\n\nA checkpoint.\n\n### Size\n\nSmall."
            last = await call("read_page", url=hit["url"], page=2)
            assert last["pages"] == 2 and last["text"].endswith("Line 899 of a long text.")
            assert "only forbids" in await call("search", query="-radio")
            for name in ("car.html", "unkept.html", "none.html"):
                assert "no stored text" in await call("read_page", url=BASE + name)
            kit.configure("searchd.cnf", "CachedCopies no")
            assert "no stored text" in await call("read_page", url=hit["url"])

    anyio.run(visit)


@pytest.mark.parametrize(
    ("options", "total"), [([], 0), (["--as", "ann"], 1), (["--all-pages"], 2)]
)
def test_an_assistant_is_anonymous_unless_told_otherwise(kit, options, total):
    kit.configure("access.cnf", f"Restrict {BASE}a ann\nRestrict {BASE}b bob")
    kit.crawl_files({"a.html": page("otter one"), "b.html": page("otter two")})
    arguments = [str(ROOT / "bin" / "mcp"), *options]
    command = StdioServerParameters(command=sys.executable, args=arguments, env=kit.environment)

    async def visit():
        async with Client(command) as client:
            return (await client.call_tool("search", {"query": "otter"})).structured_content

    assert anyio.run(visit)["total"] == total
