from collections.abc import Iterable, Iterator, MutableSequence
from typing import Generic, TypeVar

_Value = TypeVar("_Value")

class AddressSet:
    """A set that takes a byte for each address that it and its relatives have been told of.

    They keep the texts once for all, and yield them in the order in which they first came. Only
    relatives can be combined.
    """

    def relative(self, addresses: Iterable[str] = ()) -> AddressSet:
        """Return a new set of these addresses."""

    def add(self, url: str) -> None: ...
    def __contains__(self, url: object) -> bool: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[str]: ...
    def __or__(self, other: AddressSet) -> AddressSet: ...
    def __and__(self, other: AddressSet) -> AddressSet: ...
    def __sub__(self, other: AddressSet) -> AddressSet: ...

class AddressMap(Generic[_Value]):
    addresses: AddressSet
    def __init__(self, relative: AddressSet, values: MutableSequence[_Value]) -> None:
        """It starts empty, and keeps its values in this list or array."""

    def __setitem__(self, url: str, value: _Value) -> None: ...
    def __getitem__(self, url: str) -> _Value: ...

class HashSet:
    def __init__(self, packed: bytes) -> None:
        """Take hashes of eight bytes each. One of only zeros counts as absent."""

    def __contains__(self, packed: object) -> bool: ...
