"""Print the pages that best answer a request.

  red fox            either word; pages with both come first
  "red fox"          a phrase
  +red -fox          a required word, a forbidden one
  a AND (b OR c)     also NOT
  title:fox          also text: url: keywords: description: heading:
  site:example.org   also filetype: lang: cat: link: after: before:
  someth*            a prefix

With no request it reads one a line from stdin. Exits 1 if nothing is found.
"""

import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from shutil import get_terminal_size

from searchkit.commands import console
from searchkit.commands.options import Parser, whole
from searchkit.errors import QueryError
from searchkit.logs import printable
from searchkit.search.params import RANKINGS, SORTS, SearchParams
from searchkit.search.query.parser import MODES
from searchkit.search.results import Answer, Hit
from searchkit.search.searcher import Searcher

WIDEST = 100
INDENT = "    "
_ON, _OFF = "\x01", "\x02"


def add_ranking_options(parser: Parser) -> None:
    parser.add_argument(
        "--mode", choices=MODES, default="any", help="which words a page needs (default: any)"
    )
    parser.add_argument(
        "--rank", choices=RANKINGS, default="tuned", help="the ranking (default: tuned)"
    )


def configure(parser: Parser) -> None:
    parser.dashed_words = True
    parser.add_argument("query", nargs="*", metavar="QUERY")
    add_ranking_options(parser)
    parser.add_argument(
        "--sort", choices=SORTS, default="rate", help="best or newest first (default: rate)"
    )
    parser.add_argument(
        "--limit", type=whole(1), default=10, metavar="N", help="results a page (default: 10)"
    )
    parser.add_argument(
        "--page", type=whole(1), default=1, metavar="N", help="which page of results"
    )
    parser.flag("--group", help="only the best result of each site")
    parser.flag("--explain", help="show what each signal adds to each score")
    parser.add_json("print JSON, one object for each request")


def run(args: Namespace) -> int:
    with Searcher(args.folder) as searcher:
        if args.query:
            return 0 if _answer(args, searcher, " ".join(args.query)) else 1
        found = refused = False
        for text in _queries(searcher.config.max_query_length):
            try:
                found |= _answer(args, searcher, text)
            except QueryError as error:
                console.fail(args.command, error, args)
                refused = True
            sys.stdout.flush()
        return 2 if refused else 0 if found else 1


def _queries(longest: int) -> Iterator[str]:
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (gives `input` its history and editing)
        with suppress(EOFError):
            while True:
                yield from filter(None, [input("search> ").strip()])
        print()
        return
    while line := sys.stdin.readline(longest + 3):
        if text := line.lstrip("\ufeff").strip():
            yield text
        while line and not line.endswith("\n"):  # the rest of a line that is past the limit
            line = sys.stdin.readline(1 << 16)


def _answer(args: Namespace, searcher: Searcher, text: str) -> bool:
    params = SearchParams(text.encode(errors="replace").decode(), args.mode, args.limit, args.page)
    params.rank, params.sort, params.group = args.rank, args.sort, args.group
    answer = searcher.search(params)
    if args.json:
        console.print_json(answer.as_json(searcher.commercial(params), args.explain))
    elif not args.quiet:
        _print(args, answer)
    return bool(answer.hits)


def _print(args: Namespace, answer: Answer) -> None:
    first = (args.page - 1) * args.limit + 1
    if answer.corrected:
        console.say(
            args, f"Nothing found for {answer.params.query}. These are for: {answer.suggestion}\n"
        )
    for number, hit in enumerate(answer.hits, first):
        _print_hit(args, number, hit)
    found = console.counted(answer.total, "site" if args.group else "result")
    if answer.hits:
        console.say(args, f"{first}-{first + len(answer.hits) - 1} of {found}.")
    else:
        console.say(
            args,
            f"Page {args.page} is past the end of {found}." if answer.total else "Nothing found.",
        )
    if answer.suggestion and not answer.corrected:
        console.say(args, f"Did you mean: {answer.suggestion}")


def _print_hit(args: Namespace, number: int, hit: Hit) -> None:
    title = _marked(hit.header.title, hit.title_highlights)
    print(f"{number:>2}. {_highlighted(title)}{' (pinned)' * hit.pinned}")
    print(INDENT + console.styled(hit.section_url or hit.header.url, "32"))
    if hit.section_title:
        print(INDENT + console.styled(f"§ {printable(hit.section_title)}", "2"))
    width = max(min(get_terminal_size().columns, WIDEST) - len(INDENT), 20)
    for line in textwrap.wrap(
        _marked(hit.snippet, hit.snippet_highlights), width, break_on_hyphens=False
    ):
        print(INDENT + _highlighted(line))
    if hit.more_from_site:
        print(f"{INDENT}{hit.more_from_site:,} more from {hit.header.host or 'this folder'}")
    if args.explain:
        parts = sorted(hit.scored.parts.items(), key=lambda part: -abs(part[1]))
        terms = " + ".join(f"{name} {part:.4g}" for name, part in parts if part)
        print(
            textwrap.fill(
                f"score {hit.scored.score:.4g} = {terms or 0}",
                width + 4,
                initial_indent=INDENT,
                subsequent_indent=INDENT * 2,
            )
        )
    print()


def _marked(text: str, highlights: list[tuple[int, int]]) -> str:
    text = printable(text)
    for start, end in reversed(highlights):
        text = f"{text[:start]}{_ON}{text[start:end]}{_OFF}{text[end:]}"
    return text


def _highlighted(highlighted: str) -> str:
    on, _, off = console.styled("|", "1;33").partition("|")
    return highlighted.replace(_ON, on).replace(_OFF, off)
