"""This package is the OpenSearch backend, imported only when storage.cnf names it.

Read `mapping.py` first. `reader.py` answers searches, and `writer.py` publishes.
"""

from importlib.util import find_spec

from searchkit.errors import ConfigError

if find_spec("opensearchpy") is None:
    raise ConfigError(
        "storage.cnf names OpenSearch, whose client is missing",
        'in searchkit\'s source folder, run: pip install ".[opensearch]"',
    )
