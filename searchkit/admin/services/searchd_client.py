"""Connects to a running searchd."""

import socket
from http.client import HTTPConnection, HTTPException

TIMEOUT = 30


def connect(address: str, timeout: float = TIMEOUT) -> HTTPConnection:
    """Return a connection to `address`, which is `unix:PATH` or `HOST:PORT`."""
    if not address.startswith("unix:"):
        return HTTPConnection(address, timeout=timeout)
    connection = HTTPConnection("localhost")
    connection.sock = socket.socket(socket.AF_UNIX)
    connection.sock.settimeout(timeout)
    try:
        connection.sock.connect(address.removeprefix("unix:"))
    except OSError:
        connection.close()
        raise
    return connection


def answers(address: str) -> bool:
    """Return True if a server answers HTTP at the address that searchd listens on."""
    try:
        connection = connect(
            address.replace("0.0.0.0:", "127.0.0.1:").replace("[::]:", "[::1]:"), 5
        )
        connection.request("GET", "/health")
        connection.getresponse().read()
        connection.close()
    except (OSError, HTTPException):
        return False
    return True
