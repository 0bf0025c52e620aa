"""Checks what IndexNow submits, and queues it in the web folder: a file for each submission."""

import os
import re
import secrets
from collections.abc import Sequence
from contextlib import suppress

from searchkit import urls
from searchkit.config.searchd import INDEXNOW_KEY
from searchkit.errors import IndexUnavailable, RequestError
from searchkit.layout import IndexFolder
from searchkit.visitors import web_folder

NAME = web_folder.INDEXNOW
MOST_ADDRESSES = 10_000
LARGEST_POST = 8 << 20
MOST_WAITING = 5_000  # submissions
LARGEST_QUEUE = 16 << 20
LONGEST_ADDRESS = 4_096


def _refusal(status: int, cause: str) -> RequestError:
    code = {400: "bad_request", 403: "forbidden", 422: "bad_url", 429: "limit"}[status]
    return RequestError(cause, code=code, status=status)


def check_key(key: object, keys: Sequence[str]) -> None:
    if not isinstance(key, str) or not key:
        raise _refusal(400, "The key is missing.")
    if keys and not re.fullmatch(INDEXNOW_KEY, key):
        raise _refusal(422, "A key is 8 to 128 letters, digits and dashes.")
    if not any(secrets.compare_digest(key, known) for known in keys):
        raise _refusal(403, "The key is not valid.")


def submit(folder: IndexFolder, scopes: Sequence[str], listed: object, host: object = None) -> int:
    """Queue all the addresses, or none. Return how many there are."""
    if not (
        isinstance(listed, list) and listed and all(isinstance(address, str) for address in listed)
    ):
        raise _refusal(400, "Give an address as url, or a list of them as urlList.")
    if len(listed) > MOST_ADDRESSES:
        raise _refusal(400, f"The limit is {MOST_ADDRESSES:,} addresses at once.")
    addresses = list(dict.fromkeys(_checked(address, scopes, host) for address in listed))
    text = "\n".join(addresses).encode()
    try:
        sizes = [_size(entry) for entry in web_folder.files_in(folder, NAME)]
        if len(sizes) >= MOST_WAITING or sum(sizes) + len(text) > LARGEST_QUEUE:
            raise _refusal(429, "Too many addresses are waiting. Try again later.")
        path = os.path.join(web_folder.part(folder, NAME), secrets.token_hex(8))
        with open(path + ".tmp", "wb", opener=web_folder.open_shared) as file:
            file.write(text)
        os.replace(path + ".tmp", path + ".txt")
    except OSError as error:
        raise IndexUnavailable(
            f"cannot write in {folder.web} ({error.strerror})", "run `deploy` with --web-group"
        ) from None
    return len(addresses)


def _size(entry: os.DirEntry[str]) -> int:
    with suppress(FileNotFoundError):
        return entry.stat().st_size
    return 0


def _checked(typed: str, scopes: Sequence[str], host: object) -> str:
    is_address = len(typed) <= LONGEST_ADDRESS and typed.lower().startswith(urls.WEB_SCHEMES)
    if not (url := is_address and typed.isprintable() and urls.resolve(typed, typed)):
        raise _refusal(400, f"{typed[:100]!a} is no web address.")
    given_host, path = urls.host_of(url), urls.path_of(url)
    if host is not None and str(host).lower() not in (
        given_host,
        urls.name_of(url),
        typed.split("/")[2].lower(),
    ):
        raise _refusal(422, f"{url[:100]} does not belong to the host.")
    for name, _, folder in (scope.partition("/") for scope in scopes):
        is_on_host = given_host == name or (
            name.startswith(".") and f".{given_host}".endswith(name)
        )
        if is_on_host and path.startswith("/" + folder):
            return url
    raise _refusal(422, f"{url[:100]} is outside what this search covers.")


def queued(folder: IndexFolder) -> dict[str, list[str]]:
    """Return the addresses in each file of the queue. Discard a file once it is dealt with."""
    found, room = {}, LARGEST_QUEUE
    for entry in web_folder.files_in(folder, NAME):
        with suppress(FileNotFoundError):
            if entry.name.endswith(".txt") and room > 0:
                with open(entry.path, "rb", opener=web_folder.open_shared) as file:
                    text = file.read(LARGEST_QUEUE)
                found[entry.path], room = text.decode(errors="replace").split(), room - len(text)
    return found
