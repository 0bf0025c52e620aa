"""Tests storage.cnf, and that the OpenSearch client is optional."""

import subprocess
import sys

import pytest

from searchkit.config.storage import LOGIN_VARIABLE, read_storage
from searchkit.errors import ConfigError
from tests.support.kit import ROOT


def read(kit, text):
    kit.configure("storage.cnf", text)
    return read_storage(kit.folder)


def test_sqlite_is_the_default(kit):
    assert read_storage(kit.folder).nodes == read(kit, "Backend SQLite").nodes == []


def test_a_file_as_windows_saves_it(kit):
    text = "\ufeffbackend OpenSearch HTTPS://A.test/, http://[::1]:9200/os/\r\n\r\nSHARDS 2\r\n"
    config = read(kit, text)
    assert config.nodes == ["https://a.test:443", "http://[::1]:9200/os"]
    assert (config.shards, config.alias) == (2, "searchkit-default")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("Backend elastic http://a.test", "sqlite.*opensearch"),
        ("Backend opensearch", "write it like"),
        ("Backend sqlite http://a.test", "write it like"),
        ("Backend opensearch a.test:9200", "is no node"),
        ("Backend opensearch http://a.test:99999", "is no node"),
        ("Backend opensearch http://me:secret@a.test", "^(?!.*secret).*LoginFile"),
        ("Backend opensearch http://a.test\nBackend opensearch http://b.test", "one line"),
        ("Alias docs*", "only the letters"),
        ("Publisher a.b", "only the letters"),
        ("Shards 0", "Shards"),
        ("Replica 1", "Replicas"),
    ],
)
def test_mistakes(kit, text, told):
    with pytest.raises(ConfigError, match=told):
        read(kit, text)


def test_the_environments_login_goes_before_the_files(kit, monkeypatch):
    monkeypatch.delenv(LOGIN_VARIABLE, raising=False)
    config = read(kit, "LoginFile login")
    kit.configure("login", "user\npassword\n")
    with pytest.raises(ConfigError, match="USER:PASSWORD"):
        config.login()
    monkeypatch.setenv(LOGIN_VARIABLE, "a:b")
    assert config.login() == "a:b"


def test_the_client_is_needed_only_when_chosen(kit):
    def without_the_client(*arguments):
        code = "import sys; sys.modules['opensearchpy'] = None; import runpy; "
        code += "runpy.run_module('searchkit', run_name='__main__')"
        command = [sys.executable, "-c", code, *arguments]
        return subprocess.run(
            command, env=kit.environment, cwd=ROOT, capture_output=True, text=True
        )

    kit.write({"a.html": "otter"})
    for arguments in (["crawl", kit.files], ["search", "otter"], ["status"]):
        assert without_the_client(*arguments).returncode == 0
    kit.configure("storage.cnf", "Backend opensearch http://127.0.0.1:9200")
    ran = without_the_client("search", "otter")
    assert ran.returncode == 2 and 'pip install ".[opensearch]"' in ran.stderr
