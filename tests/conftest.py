import tempfile
from pathlib import Path

import pytest

from tests.support.kit import Kit
from tests.support.servers import public_checkout
from tests.support.site import Site


@pytest.fixture(scope="session", autouse=True)
def no_proxy():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "*")
        yield


@pytest.fixture
def kit(tmp_path):
    made = Kit(tmp_path)
    yield made
    made.close()


@pytest.fixture(scope="module")
def shared_kit(tmp_path_factory):
    """For tests that only read."""
    made = Kit(tmp_path_factory.mktemp("shared"))
    yield made
    made.close()


@pytest.fixture
def serve():
    sites = []

    def start(pages, **options):
        sites.append(Site(pages, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture(scope="session")
def public():
    """A folder that every user can enter, which pytest's own are not."""
    with tempfile.TemporaryDirectory(prefix="searchkit-") as name:
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.fixture(scope="session")
def checkout(public):
    """(A checkout that every user can run, its Python)."""
    return public / "checkout", public_checkout(public / "checkout")


@pytest.fixture
def public_kit(public):
    home = Path(tempfile.mkdtemp(dir=public))
    home.chmod(0o755)
    made = Kit(home)
    yield made
    made.close()
