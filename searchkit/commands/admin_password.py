"""Set a login for the report pages under searchd.

It asks for the password, or reads it from stdin. Where searchd.cnf has an AdminUser, only those
names see the reports; other logins then serve RequireUser.
"""

import getpass
import sys
from argparse import Namespace

from searchkit import Index, UsageError
from searchkit.commands import console
from searchkit.commands.options import Parser
from searchkit.visitors import logins


def configure(parser: Parser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.flag("--remove", help="remove this login")


def run(index: Index, args: Namespace) -> int:
    logins.check_name(args.folder, args.name, must_exist=args.remove)
    logins.set_login(args.folder, args.name, None if args.remove else _password())
    console.say(args, f"{'Removed' if args.remove else 'Set'} the login of {args.name}.")
    return 0


def _prompt(prompt: str) -> str:
    try:
        return getpass.getpass(prompt)
    except EOFError:
        print(file=sys.stderr)
        return ""


def _password() -> str:
    if not sys.stdin.isatty():
        password = sys.stdin.readline().lstrip("\ufeff").rstrip("\r\n")
    elif (password := _prompt("Password: ")) and password != _prompt("Again: "):
        raise UsageError("the two passwords differ, so nothing was changed", "try again")
    if not password:
        raise UsageError("the password is empty, so nothing was changed", "give one")
    return password
