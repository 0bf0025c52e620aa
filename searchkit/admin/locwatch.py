"""Tries searches from outside, and mails when one fails and when it is back."""

import hashlib
import json
import os
import smtplib
import socket
import threading
from contextlib import closing, suppress
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlsplit

from searchkit import network, urls
from searchkit.config.locwatch import Probe, Watch
from searchkit.errors import Error
from searchkit.layout import make_folder, write_text
from searchkit.logs import printable
from searchkit.programs import MONITOR_AGENT
from searchkit.storage import locks

LARGEST_ANSWER = 4 << 20


def fault_of(probe: Probe, watch: Watch) -> str:
    """Run a probe's search, and return what is wrong with it, or "" if it works."""
    try:
        status, body = _ask(probe, watch)
    except (OSError, HTTPException) as error:
        return printable(f"no answer: {getattr(error, 'strerror', None) or error}")
    if status != 200:
        return f"HTTP status {status}"
    try:
        answer = json.loads(body)
        found = 0 if answer["corrected"] else int(answer["total"])
    except (ValueError, KeyError, TypeError):
        return "the answer is not a search's"
    return (
        ""
        if found >= probe.least
        else f"{found} results, where at least {probe.least} are expected"
    )


def _ask(probe: Probe, watch: Watch) -> tuple[int, bytes]:
    named, reached = urlsplit(probe.url), urlsplit("//" + probe.address)
    secure = named.scheme == "https"
    addresses = network.resolve(reached.hostname or named.hostname or "")
    port = reached.port or named.port or (443 if secure else 80)
    with closing(HTTPConnection(named.netloc)) as connection:
        connection.response_class = network.FinalResponse
        link = connection.sock = network.connect(addresses, port, watch.timeout)
        if secure:
            context = network.tls_context(watch.ca_file)
            link = connection.sock = context.wrap_socket(link, server_hostname=named.hostname)
        deadline = threading.Timer(watch.timeout, _cut, [link])  # a server may drip for ever
        deadline.start()
        try:
            path = f"{urls.path_of(probe.url)}{'&' if named.query else '?'}format=json"
            connection.request(
                "GET", path, headers={"User-Agent": MONITOR_AGENT, "Host": named.netloc}
            )
            reply = connection.getresponse()
            return reply.status, reply.read(LARGEST_ANSWER)
        finally:
            deadline.cancel()


def _cut(link: socket.socket) -> None:
    with suppress(OSError):
        socket.socket.shutdown(link, socket.SHUT_RDWR)


def _mail(watch: Watch, recipients: list[str], subject: str, lines: list[str]) -> None:
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = (
        watch.sender,
        ", ".join(recipients),
        subject,
    )
    message["Date"], message["Message-ID"] = formatdate(), make_msgid(domain=socket.gethostname())
    message["Auto-Submitted"] = "auto-generated"
    message.set_content("\n".join(lines) + "\n")
    try:
        with smtplib.SMTP(*watch.smtp, socket.gethostname(), watch.timeout) as server:
            if watch.login:
                server.starttls(context=network.tls_context(watch.ca_file))
                server.login(*watch.login)
            server.send_message(message)
    except OSError as error:
        raise Error(
            f"cannot mail through {watch.smtp[0]}:{watch.smtp[1]} ({error})",
            "check Smtp; the next run tries again",
        ) from None


def watch_once(watch: Watch, config_path: str, data: str) -> dict[Probe, str]:
    """Run every probe, mail about those that began or ceased to fail, and return each fault.

    The state file records a change only once its mail is accepted, so a failed mail is sent again.
    """
    name = hashlib.sha1(os.fsencode(os.path.realpath(config_path))).hexdigest()[:12]
    state = Path(watch.state_file or os.path.join(data, "locwatch", name))
    make_folder(str(state.parent), data)
    with locks.held(f"{state}.lock"):
        faults = {probe: fault_of(probe, watch) for probe in watch.probes}
        reported = set(state.read_text().splitlines()) if state.exists() else set()
        failing = [probe for probe, fault in faults.items() if fault and str(probe) not in reported]
        back = [probe for probe, fault in faults.items() if not fault and str(probe) in reported]
        for probes, recipients, news in (
            (failing, watch.on_failure, "is failing"),
            (back, watch.on_recovery, "is back"),
        ):
            if probes:
                hosts = ", ".join(dict.fromkeys(urls.host_of(probe.url) for probe in probes))
                lines = [f"{probe}: {faults[probe] or 'it works again'}" for probe in probes]
                _mail(watch, recipients, f"Search on {hosts} {news}", lines)
                reported ^= set(map(str, probes))
                write_text(f"{state}.tmp", "".join(line + "\n" for line in sorted(reported)))
                Path(f"{state}.tmp").replace(state)
    return faults
