"""Picks the program by the name that it was called by, and imports only that one."""

import gc
import os
import sys


def main(argv: list[str] | None = None) -> int:
    """Run the command or CGI program that `argv[0]` names, and return its exit status."""
    path, *arguments = argv or sys.argv
    name = os.path.basename(path)
    try:
        if "GATEWAY_INTERFACE" in os.environ:
            # Web servers turn some query strings into arguments, so those are never looked at.
            return _serve_once(name) if name.endswith(".cgi") else _refuse_command(name)
        if not _has_current_core():
            return _fail("the core cannot be compiled", "run `make venv`")
        gc.set_threshold(10_000)  # imports and batches make many objects, and few cycles
        from searchkit.commands.dispatch import dispatch

        status = dispatch(name, arguments)
        gc.freeze()  # which spares the exit a search for cycles
        return status
    except ModuleNotFoundError as error:
        return _fail(
            f"the package {error.name} is missing",
            "run `make venv` in a checkout, or install searchkit with pip",
        )
    except ImportError as error:  # the core does not fit this lxml
        return _fail(str(error), "in a checkout, run `make clean venv`")


def _fail(cause: str, cure: str) -> int:
    print(f"searchkit: {cause}; {cure}", file=sys.stderr)
    return 2


def _has_current_core() -> bool:
    from searchkit import layout

    if not layout.checkout():
        return True
    from searchkit import compiling

    return compiling.is_current() or compiling.rebuild()


def _refuse_command(name: str) -> int:
    print(
        f"{name}: no command runs under a web server, where a visitor could choose its arguments; "
        "from a CGI script of your own, put `env -u GATEWAY_INTERFACE` before it",
        file=sys.stderr,
    )
    if os.path.basename(os.environ.get("SCRIPT_NAME", "")) == name:  # a visitor asked for it
        print("Status: 404 Not Found\r\nContent-Type: text/plain\r\n\r\nThere is no such page.")
    return 2


def _serve_once(name: str) -> int:
    """Answer one CGI request, and end the process.

    Collecting garbage, and tidying up at the exit, would take an eighth of a CGI search.
    """
    gc.disable()
    from searchkit import bundle

    bundle.use()
    from wsgiref.handlers import CGIHandler

    from searchkit.console import read_only
    from searchkit.web.application import Application

    handler = CGIHandler()
    handler.base_env["searchkit.program"] = name
    handler.run(Application(read_only))
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)
