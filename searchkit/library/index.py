"""The class that programs use."""

from searchkit.library.crawling import Crawling
from searchkit.library.curating import Curating
from searchkit.library.maintaining import Maintaining
from searchkit.library.reporting import Reporting
from searchkit.library.searching import Searching


class Index(Searching, Crawling, Curating, Reporting, Maintaining):
    """One index in a data folder.

    For example:

        with Index("data", "default") as index:
            index.crawl("https://example.org/")
            answer = index.search("opening hours", limit=5)
    """
