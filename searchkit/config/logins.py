"""Reads the `Login` blocks of secrets.cnf."""

from dataclasses import dataclass, field

from searchkit import urls
from searchkit.config.grammar import Key, Statement
from searchkit.errors import UsageError

LOGIN_KEY = Key(
    'https://example.org/login { Input user NAME  Input password "PASSWORD" }',
    block={"Input": Key('password "PASSWORD"', 2, is_secret=True)},
)


@dataclass(frozen=True)
class Login:
    url: str  # of the page with the form
    inputs: dict[str, str] = field(repr=False)


def login_of(statement: Statement) -> Login:
    try:
        url = urls.without_route(urls.from_typed(statement.values[0]))
    except UsageError:
        url = ""
    if not url.startswith(urls.WEB_SCHEMES) or not statement.block:
        raise statement.error(
            "a Login needs a web address and a block", f"write it like: Login {LOGIN_KEY.example}"
        )
    return Login(url, {each.values[0]: each.values[1] for each in statement.block})
