"""Makes what is derived from the table of programs: `python -m tests.generated links|reference`."""

import os
import sys
from pathlib import Path

from searchkit import programs
from searchkit.commands.dispatch import parser_of, summary_of

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "docs" / "commands.md"

INTRODUCTION = """\
# Commands

<!-- Made from the commands' own help by `make reference`. -->

`searchkit NAME …` and `bin/NAME …` are the same. Every command also takes:

| option | meaning |
|---|---|
| `--data DIR` | The data folder. Else `$SEARCHKIT_DATA`, else `data/` in a checkout, else `$XDG_DATA_HOME/searchkit` |
| `--index NAME` | The index, a folder in the data folder. Else `$SEARCHKIT_INDEX`, else `default` |
| `-q` | Print nothing but errors |
| `-h`, `--help` | Show the help |

The exit status is 0 when done, 1 when nothing was found or a check failed, and 2 after an error.
An error is one line on stderr. With `--json` it is also printed on stdout, as
`{"error": {"code": …, "message": …}}`. `SEARCHKIT_DEBUG=1` shows the traceback instead.
"""  # noqa: E501


def links():
    commands = {ROOT / "bin" / name: "searchkit" for name in programs.MODULES}
    return commands | {
        ROOT / "cgi-bin" / name: "../bin/searchkit" for name in programs.CGI_PROGRAMS
    }


def existing_links():
    paths = [path for folder in ("bin", "cgi-bin") for path in (ROOT / folder).iterdir()]
    return {path: os.readlink(path) for path in paths if path.is_symlink()}


def help_of(name):
    return parser_of(name).format_help().partition("\ncommon options:")[0].strip()


def reference():
    parts = [INTRODUCTION]
    for group, names in programs.COMMANDS.items():
        parts.append(f"## {group}\n")
        for name in names:
            summary = summary_of(name)
            body = (
                summary if summary.startswith("The same as") else f"```text\n{help_of(name)}\n```"
            )
            parts.append(f"### {name}\n\n{body}\n")
    return "\n".join(parts)


if __name__ == "__main__":
    if sys.argv[1:] == ["links"]:
        for path, target in links().items():
            path.unlink(missing_ok=True)
            path.symlink_to(target)
    else:
        REFERENCE.write_text(reference())
