"""Spares a search the imports that it has no use for. A CGI search pays for every one."""

from collections.abc import Callable


def submodules_of(package: str) -> Callable[[str], object]:
    """Return a `__getattr__` for a package, which imports a module when it is first named."""

    def submodule(name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        return __import__(f"{package}.{name}", fromlist=["__name__"])

    return submodule
