from collections.abc import Callable, Iterable, Sequence
from typing import Any

class Html(str):
    """Text that the program has already made safe."""

def escape(text: str) -> str: ...
def highlighted(text: str, highlights: Iterable[Sequence[int]]) -> Html:
    """Return the text as HTML, with each highlight in a <mark>.

    A highlight is a start, an end and perhaps the number of a colour.
    """

class Filler:
    texts: dict[str, str]  # the templates, by name

    def __init__(
        self,
        texts: dict[str, str],
        compiled: Callable[[str], tuple[str, list[tuple[str, str, str, str]]]],
        formatted: Callable[[str, str, str, str], str],
    ) -> None:
        """The two functions are those of web/template_language.py."""

    def render(
        self, name: str, values: dict[str, Any], shared: dict[str, Any] | None = None
    ) -> Html:
        """Return a template with its variables filled in, from `values` or else from `shared`.

        `$Tname` renders the template `name`, unless a value `Tname` stands in for it. That is how
        the program chooses what shows.
        """
