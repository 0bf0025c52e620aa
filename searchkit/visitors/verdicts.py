"""Works out which addresses the operator's verdicts on proposals cover."""

from collections.abc import Mapping

UNCONFIRMED, CONFIRMED, REJECTED = "unconfirmed", "confirmed", "rejected"


def place_of(url: str) -> str:
    """Return an address without its scheme and `www.`, so that its variants compare equal."""
    return url.partition("://")[2].removeprefix("www.")


def site_of(url: str) -> str:
    """Return the host and folder that a crawl from this address would cover."""
    return place_of(url).partition("?")[0].rpartition("/")[0] + "/"


class Verdicts:
    """The operator's verdicts, looked up by address.

    A verdict on the address itself decides, or else that on the innermost site around it. If that
    site has both, the confirmation wins.
    """

    def __init__(self, by_url: Mapping[str, str]) -> None:
        self._by_url = by_url
        self._by_site = {site_of(url): REJECTED for url in by_url}
        self._by_site |= {site_of(url): CONFIRMED for url in by_url if by_url[url] == CONFIRMED}

    def rejects(self, url: str) -> bool:
        if url in self._by_url:
            return self._by_url[url] == REJECTED
        # /shop, with no slash, is how people write the folder /shop/.
        site = place_of(url).partition("?")[0].rstrip("/") if self._by_site else ""
        while site and site + "/" not in self._by_site:
            site = site.rpartition("/")[0]
        return self._by_site.get(site + "/") == REJECTED
