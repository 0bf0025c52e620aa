"""Print a page's links as absolute URLs, one a line."""

from argparse import Namespace

from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.config.spider import read_spider_config
from searchkit.crawl.single_page import read_one


def configure(parser: Parser) -> None:
    parser.add_argument("url", metavar="URL", help="a web address or a file")
    parser.add_json()


def run(args: Namespace) -> int:
    links = read_one(read_spider_config(args.folder), args.url).links
    for url, link in links.items():
        console.say(args, url)
        if args.json:
            text = link.texts[0] if link.texts else link.menu_text
            console.print_json({"url": url, "text": text, "follow": link.follow})
    return 0 if links else 1
