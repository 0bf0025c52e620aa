"""Spares a search the imports that it has no use for. A CGI search pays for every one."""

from collections.abc import Callable

# These stand in for the names of `typing`, which takes a twentieth of a CGI search to import.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any as Any
    from typing import Protocol as Protocol
else:
    Any = Protocol = object


def submodules_of(package: str) -> Callable[[str], object]:
    """Return a `__getattr__` for a package, which imports a module when it is first named."""

    def submodule(name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        return __import__(f"{package}.{name}", fromlist=["__name__"])

    return submodule
