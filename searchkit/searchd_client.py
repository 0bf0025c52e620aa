"""Sends one request to a running searchd.

It speaks HTTP/1.0 itself: importing `http.client`, or even `socket`, would take longer than the
search that a CGI program forwards. A reply is then never chunked, and ends with the connection.
"""

import os
from _socket import AF_UNIX, SOCK_STREAM, getaddrinfo, socket

TIMEOUT = 30


def request(
    address: str,
    line: str,
    headers: dict[str, str],
    body: bytes = b"",
    timeout: float = TIMEOUT,
) -> tuple[int, dict[str, str], bytes]:
    """Return the reply's status, headers and body, or raise OSError.

    `address` is `unix:PATH` or `HOST:PORT`, and `line` is a method and a quoted path.
    """
    sent = headers | {"Host": "localhost", "Content-Length": str(len(body))}
    fields = [f"{name}: {value}" for name, value in sent.items() if value and min(value) >= " "]
    head = "\r\n".join([f"{line} HTTP/1.0", *fields, "", ""])
    connection = _connect(address, timeout)
    try:
        connection.sendall(head.encode("latin-1", "replace") + body)
        reply = b"".join(iter(lambda: connection.recv(1 << 16), b""))
    finally:
        connection.close()
    received, _, body = reply.partition(b"\r\n\r\n")
    first, *lines = received.decode("latin-1").split("\r\n")
    headers = {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}
    is_whole = headers.get("Content-Length", str(len(body))) == str(len(body))
    if not (first.startswith("HTTP/1.") and first[9:12].isdecimal() and is_whole):
        raise OSError("its reply was cut off, or is not HTTP")
    return int(first[9:12]), headers, body


def _connect(address: str, timeout: float) -> socket:
    places: list[tuple[int, object]] = [(AF_UNIX, address.removeprefix("unix:"))]
    if not address.startswith("unix:"):
        host, _, port = address.rpartition(":")
        name = host.strip("[]").encode()  # as bytes, it needs no IDNA codec
        places = [(found[0], found[4]) for found in getaddrinfo(name, int(port), 0, SOCK_STREAM)]
    for family, place in places:
        connection = socket(family)
        connection.settimeout(timeout)
        if not (failure := connection.connect_ex(place)):  # type: ignore[arg-type]
            return connection
        connection.close()
    raise OSError(failure, os.strerror(failure))


def answers(address: str) -> bool:
    """Return True if a server answers HTTP at the address that searchd listens on."""
    local = address.replace("0.0.0.0:", "127.0.0.1:").replace("[::]:", "[::1]:")
    try:
        request(local, "GET /health", {}, timeout=5)
    except OSError:
        return False
    return True
