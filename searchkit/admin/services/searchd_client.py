"""Sends one request to a running searchd.

It speaks HTTP/1.0 itself: importing `http.client` would take longer than the search that a CGI
program forwards. A reply is then never chunked, and ends when the connection does.
"""

import socket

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
    with _connect(address, timeout) as connection, connection.makefile("rb") as replying:
        connection.sendall(head.encode("latin-1", "replace") + body)
        received, _, body = replying.read().partition(b"\r\n\r\n")
    first, *lines = received.decode("latin-1").split("\r\n")
    headers = {name: value.strip() for name, _, value in (each.partition(":") for each in lines)}
    is_whole = headers.get("Content-Length", str(len(body))) == str(len(body))
    if not (first.startswith("HTTP/1.") and first[9:12].isdecimal() and is_whole):
        raise OSError("its reply was cut off, or is not HTTP")
    return int(first[9:12]), headers, body


def _connect(address: str, timeout: float) -> socket.socket:
    if not address.startswith("unix:"):
        host, _, port = address.rpartition(":")
        # As bytes, the name needs no IDNA codec.
        name = host.strip("[]").encode()
        return socket.create_connection((name, int(port)), timeout)  # type: ignore[arg-type]
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(timeout)
    try:
        connection.connect(address.removeprefix("unix:"))
    except OSError:
        connection.close()
        raise
    return connection


def answers(address: str) -> bool:
    """Return True if a server answers HTTP at the address that searchd listens on."""
    local = address.replace("0.0.0.0:", "127.0.0.1:").replace("[::]:", "[::1]:")
    try:
        request(local, "GET /health", {}, timeout=5)
    except OSError:
        return False
    return True
