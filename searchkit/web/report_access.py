"""Decides which indexes' reports a visitor may see."""

from searchkit import layout
from searchkit.config.access import read_access
from searchkit.config.searchd import read_search_config
from searchkit.errors import ConfigError, Error, RequestError
from searchkit.layout import IndexFolder
from searchkit.search.searcher import Searcher
from searchkit.web.access import Visitor, login_needed
from searchkit.web.visit import Visit


def _admits(visit: Visit, folder: IndexFolder, needs_naming: bool) -> bool | None:
    """Return whether the visitor may see this index's reports; None if they have no login there."""
    try:
        config = read_search_config(folder)
        visitor = Visitor(visit.request, config)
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
    try:
        with Searcher(folder) as searcher:
            return searcher.for_user("").count < searcher.count or bool(read_access(folder).rules)
    except Error:
        return folder.exists()


def visible_indexes(visit: Visit, needs_naming: bool = False) -> list[IndexFolder]:
    """Return the indexes whose reports the visitor may see, the requested one first.

    A refusal does not tell whether an index exists. With `needs_naming`, only an AdminUser will do.
    """
    folders = {
        served.name: served for served in (visit.folder, *layout.all_indexes(visit.folder.data))
    }
    verdicts = {name: _admits(visit, folder, needs_naming) for name, folder in folders.items()}
    visible = [name for name, admitted in verdicts.items() if admitted]
    if not visible and verdicts[visit.folder.name] is None:
        raise login_needed(can_ask=not visit.request.under_cgi)
    existing = [name for name in visible if folders[name].exists()] or visible
    wanted = visit.request.fields.get("index") or next(iter(existing), "")
    if wanted not in visible:
        raise RequestError("These reports are not open to you.", code="forbidden", status=403)
    return [folders[name] for name in dict.fromkeys([wanted, *existing])]
