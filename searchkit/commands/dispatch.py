"""Runs a command, and turns whatever goes wrong into one line and an exit status."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable
from importlib import import_module
from inspect import cleandoc
from typing import NamedTuple

from searchkit import Index, __version__, layout, programs
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.config.grammar import nearest
from searchkit.errors import ConfigError, Error, NotFound, UsageError
from searchkit.logs import Log

INTERRUPTED = 130


class _Command(NamedTuple):
    help: str
    configure: Callable[[Parser], None]
    run: Callable[[Index, Namespace], int]


def _command(name: str) -> _Command:
    module = import_module(f"searchkit.commands.{programs.MODULES[name]}")
    if name in programs.TWINS:
        run = getattr(module, f"run_{name}")
        return _Command(cleandoc(run.__doc__ or ""), getattr(module, f"configure_{name}"), run)
    return _Command(module.__doc__ or "", module.configure, module.run)


def parser_of(name: str) -> Parser:
    command = _command(name)
    parser = Parser(name, command.help)
    command.configure(parser)
    parser.add_common_options()
    return parser


def summary_of(name: str) -> str:
    """Return the first line of a command's help, or for an alias the command that it stands for."""
    if name in programs.ALIASES:
        return f"The same as {programs.ALIASES[name]}."
    return _command(name).help.partition("\n")[0]


def overview() -> str:
    lines = ["usage: searchkit COMMAND [OPTION …]      searchkit COMMAND --help tells more"]
    for group, names in programs.COMMANDS.items():
        lines += ["", group, *(f"  {name:20}{summary_of(name)}" for name in names)]
    return "\n".join(lines)


def dispatch(name: str, arguments: list[str]) -> int:
    """Run the program that was started under `name`, and return its exit status."""
    console.prepare_streams()
    args = Namespace()
    try:
        if name not in programs.MODULES and not name.endswith(".cgi"):
            name, arguments = _named_command(arguments)
        status = _run(name, arguments, args)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except ImportError:
        raise
    except Exception as error:
        if os.environ.get("SEARCHKIT_DEBUG"):
            raise
        console.fail(
            name if name in programs.MODULES else "searchkit",
            _explained(error, getattr(args, "folder", None)),
            args,
        )
        return 1 if isinstance(error, NotFound) else 2


def _named_command(arguments: list[str]) -> tuple[str, list[str]]:
    """Return the command in `searchkit COMMAND …` and its arguments.

    `--data` and `--index` may come before the command.
    """
    at = 0
    while at < len(arguments) and arguments[at].partition("=")[0] in ("--data", "--index"):
        at += 1 if "=" in arguments[at] else 2
    name, *rest = arguments[at:] or ["--help"]
    if name == "help" and rest:
        return rest[0], ["--help"]
    return name, arguments[:at] + rest


def _run(name: str, arguments: list[str], args: Namespace) -> int:
    if name in ("-h", "--help", "help", "--version"):
        print(f"searchkit {__version__}" if name == "--version" else overview())
        return 0
    if name.endswith(".cgi"):
        hint = UsageError(f"{name} is run by a web server", "see `deploy --help`, or run `searchd`")
        if not {"-h", "--help"} & set(arguments):
            raise hint
        print(hint)
        return 0
    if name not in programs.MODULES:
        raise UsageError(
            f"{name!r} is no command", f"the nearest is {nearest(name, programs.MODULES)}"
        )
    parser_of(name).parse_into(args, arguments)
    data = layout.data_folder(args.data)
    index_name = getattr(args, "index_name", None) or args.index
    args.command = name
    args.folder = layout.IndexFolder(data, index_name or layout.default_index())
    with Index(data, args.folder.name) as index:
        return _command(name).run(index, args)


def _explained(error: Exception, folder: layout.IndexFolder | None) -> Error:
    """Return any exception as an Error with a cause and a cure. A ConfigError is also logged."""
    if not isinstance(error, Error):
        from searchkit.admin.damage import diagnose

        return diagnose(error, folder)
    if isinstance(error, ConfigError) and folder and os.path.isdir(folder.data):
        Log(folder.logs, "searchkit").write("bad_configuration", str(error))
    return error
