"""Signs the crawler in through a site's own form, and again when the site ends the visit."""

import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote, urlencode

import lxml.html
from lxml import etree

from searchkit import urls
from searchkit.config.spider import Login
from searchkit.crawl.fetch.fetcher import FetchRequest, Permit, Response, ScriptRequest
from searchkit.extract.format import Original

MOST_REDIRECTS = 10
LARGEST_PAGE = 4 << 20
# A site may lock an account after a few wrong passwords.
MOST_VAIN_TRIES = 2
_SIGN_OUT = (
    r"(?:log|sign)[-_ ]?(?:out|off)|abmelden|ausloggen|(?:se )?d[ée]connex?(?:ion|cter)"
    r"|cerrar[-_ ]sesi[oó]n|uitloggen|afmelden|ログアウト"
)
_SIGN_OUT_TEXT = re.compile(rf"\W*(?:{_SIGN_OUT})(?: \S+)?\W*", re.I)
_SIGN_OUT_PATH = re.compile(
    rf"[/?&=:](?:user|do|account)?[-_]?(?:{_SIGN_OUT})(?:\.\w+)?(?:$|[/?&=;])", re.I
)


def signs_out(url: str, text: str = "") -> bool:
    """Return True if a link would end the visit, by its address or by its text."""
    return bool(_SIGN_OUT_PATH.search(unquote(urls.path_of(url))) or _SIGN_OUT_TEXT.fullmatch(text))


@dataclass
class Form:
    action: str
    method: str
    values: list[tuple[str, str]]  # those that it sends as it stands
    names: set[str]
    passwords: set[str]  # the names of its password fields

    def filled(self, inputs: dict[str, str]) -> list[tuple[str, str]]:
        return [*(pair for pair in self.values if pair[0] not in inputs), *inputs.items()]


def _login_forms(original: Original | None) -> list[Form]:
    """Return the page's forms that ask for one password. With two, one is being chosen."""
    if original is None or b"password" not in original.body.lower():
        return []
    root: Any = etree.fromstring(
        original.text().encode(errors="replace"), lxml.html.HTMLParser(encoding="utf-8")
    )
    if root is None:
        return []
    base = urls.resolve(original.url, "".join(root.xpath("(//base/@href)[1]"))) or original.url
    forms = (_form(form, base, original.url) for form in root.iter("form"))
    return [form for form in forms if len(form.passwords) == 1]


def _form(element: Any, base: str, url: str) -> Form:
    """Return a form as a browser would send it, with its first button pressed."""
    names, passwords, buttons = set(), set(), []
    for control in element.iter("input", "select", "textarea", "button"):
        if name := control.get("name"):
            names.add(name)
            kind = control.get("type", "submit" if control.tag == "button" else "text").lower()
            if kind == "submit":
                buttons.append((name, control.get("value", "")))
            elif kind == "password":
                passwords.add(name)
    action = element.get("action", "").strip()
    target = (urls.resolve(base, action) or "") if action else url
    return Form(target, element.method, [*element.form_values(), *buttons[:1]], names, passwords)


class _Failed(Exception):
    """Signing in has failed for the rest of the crawl."""


class Visit:
    """The crawler's visit to one host. Threads share it, and one of them signs in for all."""

    def __init__(
        self, login: Login, fetch: Callable[[FetchRequest], Response], delay: float
    ) -> None:
        self.login = login
        self._fetch = fetch
        self._delay = delay
        self._lock = threading.Lock()
        self._count = 0  # of the sign-ins so far
        self._passwords: set[str] = set()  # the names of the form's password fields
        self._has_worked = False
        self._vain_tries = 0
        self._failure: Response | None = None

    def fetch(self, request: FetchRequest) -> Response:
        if signs_out(request.url):
            return Response("sign_out")
        try:
            with self._lock:
                if not (self._count or self._failure):
                    self._sign_in(request.permit)
                count = self._count
            response = self._failure or self._fetch(request)
            if self._is_turned_away(response):
                with self._lock:
                    return self._failure or self._again(request, response, count)
        except _Failed:
            assert self._failure
            return self._failure
        self._has_worked |= response.outcome in ("ok", "unchanged")
        return response

    def _again(self, request: FetchRequest, response: Response, count: int) -> Response:
        """Tell a visit that has ended from a page that this user may not read."""
        if count != self._count and not self._is_turned_away(response := self._paced(request)):
            return response
        # Requests that were under way may use up a short visit.
        for _ in range(2 if self._has_worked else 1):
            if not self._sign_in(request.permit):
                return response
            if not self._is_turned_away(response := self._paced(request)):
                self._has_worked = True
                return response
        if self._has_worked:
            return response
        self._vain_tries += 1
        failure = Response("login_failed", f"pages still ask for it after {self.login.url}")
        self._failure = failure if self._vain_tries >= MOST_VAIN_TRIES else None
        return failure

    def _is_turned_away(self, response: Response) -> bool:
        if response.location:
            page, _, query = self.login.url.partition("?")
            target, _, given = response.location.partition("?")
            is_same = target.rstrip("/") == page.rstrip("/")
            return is_same and (not query or query.split("&")[-1] in given.split("&"))
        return response.outcome == "denied" or self._has_form(response)

    def _has_form(self, response: Response) -> bool:
        return any(form.passwords == self._passwords for form in _login_forms(response.original))

    def _fail(self, detail: str) -> _Failed:
        self._failure = Response("login_failed", detail)
        return _Failed()

    def _sign_in(self, permit: Permit) -> bool:
        """Return False if the site shows no form, because the visit has not ended."""
        url = self.login.url
        request = FetchRequest(url, lambda _: (LARGEST_PAGE, True), permit, script=ScriptRequest())
        page = self._follow(request)
        found = _login_forms(page.original)
        if not found and self._count and page.outcome in ("ok", "denied"):
            return False
        if not found:
            raise self._fail(
                f"{url} has no login form" if page.outcome == "ok" else f"{url}: {page.detail}"
            )
        form = max(
            found, key=lambda candidate: len(candidate.names.intersection(self.login.inputs))
        )
        self._check(form)
        self._passwords = form.passwords
        headers = (
            ("content-type", "application/x-www-form-urlencoded"),
            ("origin", urls.origin_of(url)),
            ("referer", url),
        )
        post = ScriptRequest("POST", headers, urlencode(form.filled(self.login.inputs)).encode())
        answer = self._follow(replace(request, url=form.action, script=post))
        if self._has_form(answer) or (
            answer.original and answer.original.url == form.action and answer.outcome != "ok"
        ):
            raise self._fail(f"{url} did not accept the name or the password")
        if answer.original is None and answer.location is None:
            raise self._fail(f"{url}: {answer.detail}")
        self._count += 1
        return True

    def _check(self, form: Form) -> None:
        url = self.login.url
        if self.login.inputs.keys() - form.names or form.passwords - self.login.inputs.keys():
            names = ", ".join(sorted(form.names))[:300]
            raise self._fail(f"the Inputs do not fit the form at {url}, whose fields are: {names}")
        if not form.action.startswith((urls.origin_of(url) + "/", f"https://{urls.host_of(url)}/")):
            raise self._fail(f"the form at {url} would send the password to another host")
        if form.method != "POST":
            raise self._fail(f"the form at {url} would put the password in an address")

    def _follow(self, request: FetchRequest) -> Response:
        """Follow redirects within the host."""
        for _ in range(MOST_REDIRECTS):
            response = self._paced(request)
            target = response.location
            if target is None or urls.host_of(target) != urls.host_of(self.login.url):
                break
            keeps_body = response.status in (307, 308) and target.startswith(
                (urls.origin_of(request.url), "https:")
            )
            request = replace(
                request, url=target, script=request.script if keeps_body else ScriptRequest()
            )
        return response

    def _paced(self, request: FetchRequest) -> Response:
        time.sleep(self._delay)
        return self._fetch(request)
