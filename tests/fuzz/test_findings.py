"""Replays the inputs on which the fuzzer has made a parser fail."""

import pytest

from searchkit.errors import ConfigError
from searchkit.web.template_language import Templates


@pytest.mark.parametrize(("text", "message"), [(b"include{\n", ":1: expected `Template NAME")])
def test_template_files(tmp_path, text, message):
    (tmp_path / "a.tmpl").write_bytes(text)
    with pytest.raises(ConfigError, match=message):
        Templates().read(str(tmp_path / "a.tmpl"))
