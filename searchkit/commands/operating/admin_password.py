"""Set a login for the report pages under searchd.

It asks for the password, or reads it from stdin. Where searchd.cnf has an AdminUser, only those
names see the reports; other logins then serve RequireUser.
"""

import getpass
import sys
from argparse import Namespace

from searchkit.admin.visitors import logins
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.errors import NotFound, UsageError
from searchkit.storage import locks


def configure(parser: Parser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.flag("--remove", help="remove this login")


def run(args: Namespace) -> int:
    folder, name = args.folder, args.name
    if not folder.exists():
        raise folder.missing()
    if not name or not name.isprintable() or ":" in name or name != name.strip():
        raise UsageError("a name cannot be empty or hold a colon", "choose another")
    if args.remove and name not in logins.read_logins(folder):
        raise NotFound(f"there is no login {name!r}")
    password = None if args.remove else _password()
    with locks.held(folder.file("logins.lock")):
        logins.set_login(folder, name, password)
    console.say(args, f"{'Removed' if args.remove else 'Set'} the login of {name}.")
    return 0


def _asked(prompt: str) -> str:
    try:
        return getpass.getpass(prompt)
    except EOFError:
        print()
        return ""


def _password() -> str:
    if not sys.stdin.isatty():
        password = sys.stdin.readline().lstrip("\ufeff").rstrip("\r\n")
    elif (password := _asked("Password: ")) and password != _asked("Again: "):
        raise UsageError("the two passwords differ, so nothing was changed", "try again")
    if not password:
        raise UsageError("the password is empty, so nothing was changed", "give one")
    return password
