"""Print the pages that best answer a query.

  red fox            either word; pages with both come first
  "red fox"          a phrase
  +red -fox          a required word, a forbidden one
  a AND (b OR c)     also NOT
  title:fox          also text: url: keywords: description: heading:
  site:example.org   also filetype: lang: cat: link: related: after: before:
  price:100..250     a page's own field, as also brand:sony
  someth*            a prefix; * alone is every page

With no query it reads one a line from stdin. Exits 1 if nothing is found.
"""

import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from inspect import signature
from shutil import get_terminal_size

from searchkit import Answer, Index, QueryError, Result
from searchkit.commands import console
from searchkit.commands.options import Parser, whole
from searchkit.config.searchd import LONGEST_QUERY
from searchkit.logs import counted, printable
from searchkit.search.cards import UNSHOWN
from searchkit.search.options import MODES, RANKINGS, SearchOptions

WIDEST = 100
INDENT = "    "
_ON, _OFF = "\x01", "\x02"  # stand for a highlight's colour codes until the text is wrapped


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
    parser.option(
        "--sort ORDER",
        "rate (default), date, title, or fields such as in_stock:desc,price",
        default="rate",
    )
    parser.option(
        "--facet FIELD",
        "count its values among the matches; also site, lang, filetype, cat",
        dest="facets",
        action="append",
        default=[],
    )
    parser.option("--limit N", "results a page (default: 10)", type=whole(1), default=10)
    parser.option("--page N", "which page of results", type=whole(1), default=1)
    parser.flag("--group", help="only the best result of each site")
    parser.add_argument(
        "--no-correct", dest="correct", action="store_false", help="take the query as typed"
    )
    parser.flag("--partial", help="the last word may be unfinished")
    parser.flag(
        "--some-words", help="with --sort, also list accessories, and pages that lack a word"
    )
    parser.option("--prefer-lang CODE", "show this translation of a page, such as de", default="")
    parser.flag("--explain", help="show what each signal adds to each score")
    parser.option("--as USER", 'find only what that user may read; "" has no login', dest="as_user")
    parser.add_json("print JSON, one object for each query")


def run(index: Index, args: Namespace) -> int:
    if args.query:
        return 0 if _answer(index, args, " ".join(args.query)) else 1
    index.count()  # a missing index is reported before the first prompt
    found = refused = False
    for query in _queries(LONGEST_QUERY):
        try:
            found |= _answer(index, args, query)
        except QueryError as error:
            console.fail(args.command, error, args)
            refused = True
        sys.stdout.flush()
    return 2 if refused else 0 if found else 1


def _queries(longest: int) -> Iterator[str]:
    """Yield queries from a prompt or from stdin. A piped line is cut just past `longest`."""
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (gives `input` its history and editing)
        # Line editing redraws the prompt, so `input` must write it. That is on stdout.
        ask = input if sys.stdout.isatty() else console.ask
        with suppress(EOFError):
            while True:
                yield from filter(None, [ask("search> ").strip()])
        print(file=sys.stderr)
        return
    while line := sys.stdin.readline(longest + 3):
        if text := line.lstrip("\ufeff").strip():
            yield text
        while line and not line.endswith("\n"):  # the rest of a line that is past the limit
            line = sys.stdin.readline(1 << 16)


def _answer(index: Index, args: Namespace, query: str) -> bool:
    """Search, print the answer, and return True if it has results."""
    names = vars(args).keys() & signature(SearchOptions).parameters.keys() - {"query"}
    answer = index.search(query, **{name: getattr(args, name) for name in names})
    if args.json:
        console.print_json(answer.to_json())
    elif not args.quiet:
        _print(args, answer)
    return bool(answer.results)


def _print(args: Namespace, answer: Answer) -> None:
    first = (args.page - 1) * args.limit + 1
    if answer.corrected:
        console.say(args, f"Nothing found for {answer.query}. These are for: {answer.suggestion}\n")
    for number, result in enumerate(answer.results, first):
        _print_result(number, result)
    found = counted(answer.total, "site" if args.group else "result")
    if answer.results:
        console.say(args, f"{first}-{first + len(answer.results) - 1} of {found}.")
    elif answer.total:
        console.say(args, f"Page {args.page} is past the end of {found}.")
    else:
        console.say(args, "Nothing found.")
    for wish in answer.wishes:
        meant = f"the filter {wish.filter}" if wish.filter else f"--sort {wish.sort}"
        console.say(
            args, f"Took “{printable(wish.text)}” as {meant}; --no-correct takes it as words."
        )
    if answer.excluded:
        console.say(args, f"Pages with these are left out: {printable(', '.join(answer.excluded))}")
    if answer.with_some_words:
        console.say(
            args, f"{answer.with_some_words:,} more match less well; --some-words lists them."
        )
    for name, values in answer.facets.items():
        console.say(args, "" if values else f"\nNo match has the field {printable(name)}.")
        console.table(args, [(value.count, value.value) for value in values], ("results", name))
    if answer.has_suggested and not answer.corrected:
        console.say(args, f"Also searched for: {answer.suggestion}")
    elif answer.suggestion and not answer.corrected:
        console.say(args, f"Did you mean: {answer.suggestion}")


def _print_result(number: int, result: Result) -> None:
    title = _with_delimiters(result.title, result.highlights["title"])
    remarks = " (pinned)" if result.pinned else ""
    if result.by_meaning:
        remarks += " (by meaning)"
    print(f"{number:>2}. {_coloured(title)}{remarks}")
    print(INDENT + console.styled((result.section or result).url, "32"))
    if result.section and result.section.title:
        print(INDENT + console.styled(f"§ {printable(result.section.title)}", "2"))
    if facts := [
        f"{n}: {', '.join(map(_as_text, values))}"
        for n, values in result.fields.items()
        if n != "image" and not (result.is_card and n not in UNSHOWN)
    ]:
        print(INDENT + console.styled(textwrap.shorten(printable(" · ".join(facts)), WIDEST), "2"))
    width = max(min(get_terminal_size().columns, WIDEST) - len(INDENT), 20)
    snippet = _with_delimiters(result.snippet, result.highlights["snippet"])
    for line in textwrap.wrap(snippet, width, break_on_hyphens=False):
        print(INDENT + _coloured(line))
    if result.translations:
        also = f"also in: {' '.join(other.lang for other in result.translations)}"
        print(INDENT + console.styled(also, "2"))
    if result.versions:
        also = f"other versions: {' '.join(other.version for other in result.versions)}"
        print(INDENT + console.styled(also, "2"))
    if result.more_from_site:
        site = result.url.split("/")[2] or "this folder"
        print(f"{INDENT}{result.more_from_site:,} more from {site}")
    if result.explain is not None:
        parts = sorted(result.explain.items(), key=lambda part: -abs(part[1]))
        terms = " + ".join(f"{name} {part:.4g}" for name, part in parts if part)
        sum_of_parts = f"score {result.score:.4g} = {terms or 0}"
        print(
            textwrap.fill(
                sum_of_parts, width + 4, initial_indent=INDENT, subsequent_indent=INDENT * 2
            )
        )
    print()


def _with_delimiters(text: str, highlights: list[tuple[int, int]]) -> str:
    """Put one character before and after each highlight, so that wrapping stays about right."""
    text = printable(text)
    for start, end in reversed(highlights):
        text = f"{text[:start]}{_ON}{text[start:end]}{_OFF}{text[end:]}"
    return text


def _coloured(text: str) -> str:
    on, _, off = console.styled("|", "1;33").partition("|")
    return text.replace(_ON, on).replace(_OFF, off)


def _as_text(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"
