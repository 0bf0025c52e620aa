import gc
import os
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from searchkit.store.embedding import setting
from searchkit.workers import core_count
from tests.support import meaning, opensearch
from tests.support.kit import Kit
from tests.support.servers import public_checkout
from tests.support.site import Site

# These go first, so that the workers finish together.
SLOW_FILES = ("test_installing", "test_meaning", "test_rendering", "test_counts", "test_static")
# These check all the rest, so each of their calls has a process of its own.
BY_COMMANDS_ALONE = ("access", "faults")


def pytest_addoption(parser):
    parser.addoption("--opensearch", action="store_true", help="run the tests for that backend")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    return core_count() + 1  # some tests mostly wait


def pytest_collection_modifyitems(config, items):
    def is_wanted(item):
        if item.get_closest_marker("each_backend"):
            return True
        return bool(item.get_closest_marker("opensearch")) == config.option.opensearch

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = sorted(filter(is_wanted, items), key=lambda item: item.path.stem not in SLOW_FILES)
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def no_proxy():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "*")
        yield


@pytest.fixture(scope="session")
def cluster(public):
    """One node of OpenSearch."""
    with opensearch.running(public / "cluster") as nodes:
        yield nodes[0].url


@contextmanager
def _kit(request, home):
    with closing(Kit(home)) as made:
        made.uses_library = request.path.parent.name not in BY_COMMANDS_ALONE
        if request.config.option.opensearch and request.node.get_closest_marker("each_backend"):
            with opensearch.chosen(made, request.getfixturevalue("cluster")):
                yield made
        else:
            yield made


@pytest.fixture
def kit(request, tmp_path):
    with _kit(request, tmp_path) as made:
        yield made


@pytest.fixture(scope="module")
def shared_kit(request, tmp_path_factory):
    """For tests that only read."""
    with _kit(request, tmp_path_factory.mktemp("shared")) as made:
        yield made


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
def public_kit(request, public):
    home = Path(tempfile.mkdtemp(dir=public))
    home.chmod(0o755)
    with closing(Kit(home)) as made:
        made.uses_library = request.path.parent.name not in BY_COMMANDS_ALONE
        yield made


@pytest.fixture
def model(kit):
    """The English model's folder. The kit has it already, and reaches no hub."""
    place = meaning.fetched(os.environ.get("MODEL", setting.ENGLISH_MODEL))
    meaning.lend(place, kit.data)
    kit.environment["HF_HUB_OFFLINE"] = "1"
    return place
