"""Works out who a visitor is, and which searches and reports searchd.cnf opens to them."""

from __future__ import annotations

from searchkit.config.searchd import SearchConfig, read_search_config
from searchkit.errors import ConfigError, Error, RequestError
from searchkit.layout import IndexFolder, all_indexes
from searchkit.web.exchange import Request

UNIX_PEER = "unix"
# Sent by a CGI front end that forwards to searchd.
FORWARDED = "X-Searchkit-Forwarded"


def is_among(address: str, entries: list[str]) -> bool:
    """Return True if the address matches an entry: an address, a network or a host name."""
    if not entries or address == UNIX_PEER:
        return address in entries
    from ipaddress import ip_address, ip_network

    try:
        ip = ip_address(address)
    except ValueError:
        return False
    ip = getattr(ip, "ipv4_mapped", None) or ip
    for entry in entries:
        is_name = entry[-1].isalpha() and ":" not in entry
        networks = _addresses_of(entry) if is_name else [entry]
        if any(ip in ip_network(network, strict=False) for network in networks):
            return True
    return False


def _addresses_of(name: str) -> list[str]:
    import socket

    if name == UNIX_PEER:
        return []
    try:
        return [str(found[4][0]) for found in socket.getaddrinfo(name, None)]
    except (OSError, UnicodeError):
        return []


class Visitor:
    """The client behind a request: its address and user name, as far as they can be trusted."""

    def __init__(self, request: Request, config: SearchConfig) -> None:
        self.request = request
        self.config = config
        self.address: str = request.environ.get("REMOTE_ADDR") or UNIX_PEER
        self.user: str = request.environ.get("REMOTE_USER", "")
        self.proxied = is_among(self.address, config.trusted_proxies)
        self._hops = [
            hop.strip() for hop in request.header("X-Forwarded-For").split(",") if hop.strip()
        ]
        self.groups: list[str] = []
        self._logins: dict[str, str] = {}  # by index, as checking a password is slow
        if self.proxied:
            groups = (
                request.header("X-Forwarded-Groups")
                .encode("latin-1", "replace")
                .decode(errors="replace")
            )
            self.groups = [group.strip() for group in groups.split(",") if group.strip()]
            self.user = self.user or request.header("X-Forwarded-User")
            # Each proxy appends its peer, so we can believe only the last that is not ours.
            for hop in reversed(self._hops):
                self.address = hop
                if not is_among(hop, config.trusted_proxies):
                    break

    def login_for(self, folder: IndexFolder) -> str:
        """Return the visitor's login name, or "" if there is none.

        Either the web server vouches for the name, or under searchd HTTP Basic proves it.
        """
        if folder.path not in self._logins:
            self._logins[folder.path] = self._login_for(folder)
        return self._logins[folder.path]

    def _login_for(self, folder: IndexFolder) -> str:
        scheme, _, encoded = self.request.header("Authorization").partition(" ")
        if self.user or self.request.under_cgi or scheme.lower() != "basic":
            return self.user.encode("latin-1", "replace").decode(errors="replace")
        from base64 import b64decode

        from searchkit.visitors.logins import verifies

        try:
            name, _, password = b64decode(encoded).decode().partition(":")
        except ValueError:
            return ""
        return name if verifies(folder, name, password) else ""

    def check_address(self) -> None:
        """Raise a RequestError unless AllowFrom admits the visitor's address."""
        addresses = [self.address]
        if self.request.header(FORWARDED) and not self.proxied:
            # A front end that is allowed but not trusted must not let the whole world in.
            addresses += self._hops[-1:]
        allowed = self.config.allow_from
        if allowed and not all(is_among(address, allowed) for address in addresses):
            raise RequestError(
                "This search is not open to your address.", code="forbidden", status=403
            )

    def check(self, folder: IndexFolder) -> None:
        """Raise a RequestError unless the visitor passes both AllowFrom and RequireUser."""
        self.check_address()
        if self.config.require_user and not self.login_for(folder):
            from searchkit.visitors.logins import read_logins

            raise login_needed(not self.request.under_cgi and bool(read_logins(folder)))


def login_needed(can_ask: bool) -> RequestError:
    """Return the error for a missing login: 401 if we can ask for one, else 403.

    Under CGI only the web server can ask.
    """
    status = 401 if can_ask else 403
    return RequestError("This page needs a login.", code="login_needed", status=status)


def visible_indexes(
    request: Request, served: IndexFolder, needs_naming: bool = False
) -> list[IndexFolder]:
    """Return the indexes whose reports the visitor may see, the requested one first.

    `served` is the front end's index. A refusal does not tell whether an index exists. With
    `needs_naming`, only an AdminUser will do.
    """
    folders = {folder.name: folder for folder in (served, *all_indexes(served.data))}
    verdicts = {name: _admits(request, folder, needs_naming) for name, folder in folders.items()}
    visible = [name for name, admitted in verdicts.items() if admitted]
    if not visible and verdicts[served.name] is None:
        raise login_needed(can_ask=not request.under_cgi)
    existing = [name for name in visible if folders[name].exists()] or visible
    wanted = request.fields.get("index") or next(iter(existing), "")
    if wanted not in visible:
        raise RequestError("These reports are not open to you.", code="forbidden", status=403)
    return [folders[name] for name in dict.fromkeys([wanted, *existing])]


def _admits(request: Request, folder: IndexFolder, needs_naming: bool) -> bool | None:
    """Return whether the visitor may see this index's reports; None if they have no login there."""
    try:
        config = read_search_config(folder)
        visitor = Visitor(request, config)
        visitor.check_address()
        name = visitor.login_for(folder)
    except (ConfigError, RequestError, PermissionError):
        return False
    if not name:
        return None
    if needs_naming or config.admin_users or visitor.user:
        return name in config.admin_users
    # A login from `admin_password` is enough, as long as no mere visitor has a use for one.
    return not (config.require_user or _closes_pages(folder))


def _closes_pages(folder: IndexFolder) -> bool:
    from searchkit.config.access import read_access
    from searchkit.search.searcher import Searcher

    try:
        with Searcher(folder) as searcher:
            return searcher.for_user("").count < searcher.count or bool(read_access(folder).rules)
    except Error:
        return folder.exists()
