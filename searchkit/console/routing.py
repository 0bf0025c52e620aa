"""Admits an editor to the console, carries out a posted change, and frames each page."""

import hmac
import secrets
from collections.abc import Callable
from contextlib import suppress

from lxml import etree

from searchkit import Index
from searchkit.config.searchd import read_search_config
from searchkit.console import changes, jobs, lists, pages_api, reviewing
from searchkit.console.kinds import KINDS, folder_of, titles_of
from searchkit.console.markup import (
    PLACE,
    Child,
    Element,
    Session,
    add_notice,
    number_forms,
    quiet,
    refill,
    tag,
)
from searchkit.errors import Busy, Error, NotFound, RequestError, UsageError
from searchkit.web.access import Visitor, visible_indexes
from searchkit.web.exchange import Response, fields_of, no_such_page, redirect
from searchkit.web.metrics import Counts, metrics
from searchkit.web.rendering import Page
from searchkit.web.visit import Visit

TABS: dict[str, tuple[str, Callable[[Session], list[Child]]]] = {
    "overview": ("Overview", reviewing.overview),
    "mend": ("To mend", reviewing.to_mend),
    "try": ("Try", reviewing.trial),
    "pins": ("Pins", lists.pins),
    "synonyms": ("Synonyms", lists.synonyms),
    "blocks": ("Blocks", lists.blocks),
    "commercials": ("Commercials", lists.commercials),
    "proposals": ("Proposals", lists.proposals),
    "reports": ("Reports", reviewing.reports),
    "changes": ("Changes", lists.changes),
}
REFRESH_SECONDS = 3
_NOTICES = {
    "nothing": "It was so already.",
    "fetched": "The page was fetched again.",
    "gone": "The page was fetched again, and has left the search. Reports can tell why.",
}
_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src data:; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'"
)


class Console:
    """Make it before searchd's workers are forked, so that they share its secret."""

    def __init__(self, is_writable: bool, counts: Counts | None = None) -> None:
        self._counts = counts
        self._secret = secrets.token_bytes(32) if is_writable else b""

    def __call__(self, visit: Visit) -> Response:
        folders = visible_indexes(visit.request, visit.folder, needs_naming=True)
        wanted = visit.request.fields.get("index", visit.folder.name)
        if visit.view == "pages" and folders[0].name != wanted:
            raise RequestError("This index is not open to you.", code="forbidden", status=403)
        request, visit.folder = visit.request, folders[0]
        visit.config = read_search_config(visit.folder)
        editor = Visitor(request, visit.config).login_for(visit.folder)
        signed = hmac.new(self._secret, f"{visit.folder.name} {editor}".encode(), "sha256")
        with Index(visit.folder.data, visit.folder.name) as index:
            if visit.view == "pages":
                return pages_api.write(request, index, is_writable=bool(self._secret))
            if visit.view == "metrics":
                return metrics(index.status(quick=True), self._counts)
            session = Session(index, request.fields, signed.hexdigest() if self._secret else "")
            if session.tab not in TABS:
                raise no_such_page()
            trouble = None
            if request.method == "POST":
                _check_sender(visit, session.token)
                try:
                    return redirect(_carry_out(session, editor))
                except Error as error:
                    trouble = error
            return _page(visit, session, editor, trouble, [folder.name for folder in folders])


def _check_sender(visit: Visit, token: str) -> None:
    """A browser adds the login to any site's request. Only our own pages know the token."""
    given = fields_of(visit.request.body.decode("latin-1")).get("token", "")
    is_ours = visit.request.header("Sec-Fetch-Site") in ("", "same-origin")
    if not (token and is_ours and hmac.compare_digest(given.encode(), token.encode())):
        raise RequestError("Load the console's page again.", code="bad_token", status=403)


def _carry_out(session: Session, editor: str) -> str:
    """Make a posted change, and return the address of the page to show next."""
    index, fields, name = session.index, session.fields, session.fields.get("do", "")
    place = {PLACE: fields.get(PLACE, "")}
    if name == "crawl":
        jobs.start(folder_of(index), ["crawl"])
        return session.link("overview", watch="on")
    if name == "fetch":
        url = index.page(fields.get("url", "")).url
        index.fetch_again(url)
        return session.here(done="fetched" if titles_of(index, [url]) else "gone", **place)
    if name == "undo":
        found = (edit for edit in index.edits() if str(edit.id) == fields.get("edit"))
        if (edit := next(found, None)) is None:
            raise NotFound("there is no such change")
        number = changes.undo(index, editor, edit)
    elif name in KINDS:
        number = changes.post(index, editor, name, fields)
    else:
        raise UsageError("the form is damaged", "load the page again")
    return session.here(done=str(number or "nothing"), **place)


def _notice(session: Session, trouble: Error | None) -> Element | None:
    """Return what tells the editor how their last change went."""
    if trouble:
        return tag("p", f"That did not work: {trouble}", class_="sk-notice sk-error", role="alert")
    if not (done := session.token and session.fields.get("done")):
        return None
    if done in _NOTICES:
        return tag("p", _NOTICES[done], class_="sk-notice", role="status")
    for edit in (edit for edit in session.index.edits() if str(edit.id) == done):
        if not changes.is_in_force(session.index, edit):  # as after an undo and the browser's Back
            return None
        description, *others = lists.edit_with_undo(session, edit)
        outcome = KINDS[edit.kind].outcome(session.index, edit.subject, edit.after)
        remark = tag("p", tag("bdi", outcome)) if outcome else None
        return tag("div", description, remark, *others, class_="sk-notice", role="status")
    return None


def _page(
    visit: Visit, session: Session, editor: str, trouble: Error | None, names: list[str]
) -> Response:
    label, draw = TABS[session.tab]
    body: list[Child] = []
    try:
        body = draw(session)
    except Error as error:
        trouble = trouble or error
        with suppress(Error):  # most likely its form was filled in wrongly, and is needed again
            body = draw(Session(session.index, {**session.fields, "q": ""}, session.token))
    tabs = (
        tag("a", text, href=session.link(tab), aria_current="page" if tab == session.tab else None)
        for tab, (text, _) in TABS.items()
    )
    others = (tag("a", f" {name}", href=f"console.cgi?index={name}") for name in names[1:])
    mode = "" if session.token else " Read-only: `searchd --console` allows changes."
    tree = tag(
        "div",
        tag("nav", *tabs, class_="sk-tabs", aria_label="Console"),
        quiet(
            tag("bdi", editor),
            f" at the index {names[0]}.{mode}",
            " Others:" if names[1:] else "",
            *others,
        ),
        tag("h1", label),
        *body,
        class_="sk-console",
        lang="en",
    )
    number_forms(tree)
    if trouble:
        refill(tree, session.fields)
    if (notice := _notice(session, trouble)) is not None:
        add_notice(tree, notice, session.fields)
    page = Page(visit, plain=True)  # the site's own scripts have no business here
    page.parts.append(etree.tostring(tree, encoding="unicode", method="html"))
    status = 409 if isinstance(trouble, Busy) else 400 if trouble else 200
    response = page.response("title_console", status, label=label, index=names[0])
    response.headers |= {"Content-Security-Policy": _POLICY, "Cache-Control": "no-store"}
    if session.refreshes:
        again = session.link("overview", watch=session.fields.get("watch", ""))
        response.headers["Refresh"] = f"{REFRESH_SECONDS}; url={again}"
    return response
