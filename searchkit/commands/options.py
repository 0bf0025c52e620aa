"""Defines the option parser that every command uses, and the types of numeric options."""

import argparse
import math
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

from searchkit.errors import UsageError

HELP_WIDTH = 96


class Parser(argparse.ArgumentParser):
    """An ArgumentParser that raises UsageError, and knows the options that commands share."""

    def __init__(self, name: str, description: str) -> None:
        formatter = partial(
            argparse.RawDescriptionHelpFormatter, width=HELP_WIDTH, max_help_position=30
        )
        super().__init__(
            name, None, description, formatter_class=formatter, add_help=False, allow_abbrev=False
        )
        # Set by a command whose arguments may start with a dash, as the query `-word` does.
        self.dashed_words = False

    def error(self, message: str) -> NoReturn:
        raise UsageError(message, f"see `{self.prog} --help`")

    def flag(self, *names: str, help: str, dest: str | None = None) -> None:
        self.add_argument(*names, action="store_true", help=help, dest=dest)

    def option(self, usage: str, help: str, **details: Any) -> None:
        """Add an option that takes a value. `usage` is like `--depth N`."""
        name, value = usage.split()
        self.add_argument(name, metavar=value, help=help, **details)

    def add_json(self, help: str = "print JSON, one object a line") -> None:
        self.flag("--json", help=help)

    def add_without_asking(self) -> None:
        self.flag("-w", dest="without_asking", help="do not ask first")

    def add_index_name(self) -> None:
        self.add_argument("index_name", nargs="?", metavar="INDEX", help="the same as --index")

    def add_common_options(self) -> None:
        common = self.add_argument_group("common options")
        common.add_argument("--data", metavar="DIR", help="the data folder")
        common.add_argument("--index", metavar="NAME", help="the index (default: default)")
        common.add_argument("-q", "--quiet", action="store_true", help="print nothing but errors")
        common.add_argument("-h", "--help", "-help", action="help", help="show this help")

    def parse_into(self, args: argparse.Namespace, arguments: list[str]) -> None:
        if self.dashed_words:
            self.parse_args(self._words_last(arguments), args)
        elif "--" in arguments:
            self.parse_args(arguments, args)
        else:
            self.parse_intermixed_args(arguments, args)

    def _words_last(self, arguments: list[str]) -> list[str]:
        """Move whatever is not an option behind `--`, so that a query word may start with -."""
        options: list[str] = []
        words: list[str] = []
        remaining = iter(arguments)
        for argument in remaining:
            action = self._option_string_actions.get(argument.partition("=")[0])
            if argument == "--":
                return [*options, "--", *words, *remaining]
            if action is None:
                words.append(argument)
                continue
            options.append(argument)
            if action.nargs != 0 and "=" not in argument:
                options.append(next(remaining, "--"))
        stray = [word for word in words if word.startswith("--")]
        if stray and len(words) > 1:
            self.error(f"{stray[0]} is no option; to search for it, put the query in quotes")
        return [*options, "--", *words] if words else options


def whole(least: int = 0, most: int = 10**9) -> Callable[[str], int]:
    """Return an argparse type that takes a whole number from `least` to `most`."""

    def parse(text: str) -> int:
        digits = text.removeprefix("-") if text.startswith("-") else text.removeprefix("+")
        if not (digits.isdecimal() and len(digits) < 16 and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(
                f"{text!r} is not a whole number from {least} to {most}"
            )
        return int(text)

    return parse


def amount(text: str) -> float:
    """Parse a number that is not negative, as an argparse type."""
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number < 1e9:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number such as 2 or 0.5")
    return number
