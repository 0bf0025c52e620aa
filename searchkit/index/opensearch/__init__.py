"""The OpenSearch backend. Read `mapping.py` first; `reader.py` answers searches.

It is imported only when storage.cnf names it.
"""

from importlib.util import find_spec

from searchkit.errors import ConfigError

if find_spec("opensearchpy") is None:
    raise ConfigError(
        "storage.cnf names OpenSearch, whose client is missing",
        'in searchkit\'s source folder, run: pip install ".[opensearch]"',
    )
