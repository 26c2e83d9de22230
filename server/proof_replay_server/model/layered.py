"""A table by path that shares most of its entries with others, so that work on it follows the size of a change."""

from bisect import bisect_left
from collections.abc import Callable, Collection, ItemsView, Iterator, KeysView, Mapping, ValuesView
from functools import cached_property
from typing import Any, Generic, TypeVar, overload
from weakref import WeakKeyDictionary

V = TypeVar("V")
T = TypeVar("T")


class Foundation(Generic[V]):
    """The shared entries. They never change, so whatever is worked out from them is kept."""

    def __init__(self, entries: dict[str, V]) -> None:
        self.entries = entries
        self._derived: dict[object, Any] = {}
        self._differing: WeakKeyDictionary[Foundation[V], list[str]] = WeakKeyDictionary()

    def derived(self, derive: Callable[[dict[str, V]], T], key: object = None) -> T:
        """It is remembered under `key`, or else under the function."""
        key = key or derive
        if key not in self._derived:
            self._derived[key] = derive(self.entries)
        found: T = self._derived[key]
        return found

    def differing_from(self, other: "Foundation[V]") -> list[str]:
        if other is not self and other not in self._differing:
            self._differing[other] = other._differing[self] = _differing(self.entries, other.entries)
        return self._differing.get(other, [])


class Layered(Mapping[str, V]):
    """It never changes. In `layer`, None marks a path of the foundation that is gone."""

    def __init__(self, foundation: Foundation[V], layer: Mapping[str, V | None]) -> None:
        self.foundation = foundation
        self.layer = layer
        self._below = foundation.entries

    @cached_property
    def whole(self) -> dict[str, V]:
        if not self.layer:
            return self._below
        whole = self._below.copy()
        for path, value in self.layer.items():
            if value is None:
                del whole[path]
            else:
                whole[path] = value
        return whole

    @overload
    def get(self, path: str, /) -> V | None: ...
    @overload
    def get(self, path: str, /, default: V | T) -> V | T: ...
    def get(self, path: str, /, default: object = None) -> object:
        value = self.layer[path] if path in self.layer else self._below.get(path)
        return default if value is None else value

    def __getitem__(self, path: str) -> V:
        value = self.layer[path] if path in self.layer else self._below[path]
        if value is None:
            raise KeyError(path)
        return value

    def __contains__(self, path: Any) -> bool:
        return self.layer[path] is not None if path in self.layer else path in self._below

    def __len__(self) -> int:
        return len(self._below) + sum((path not in self._below) - (own is None) for path, own in self.layer.items())

    def __iter__(self) -> Iterator[str]:
        return iter(self.whole)

    def keys(self) -> KeysView[str]:
        return self.whole.keys()

    def values(self) -> ValuesView[V]:
        return self.whole.values()

    def items(self) -> ItemsView[str, V]:
        return self.whole.items()


def layered(table: Mapping[str, V]) -> Layered[V]:
    """A plain table is copied, since its owner may go on changing it."""
    return table if isinstance(table, Layered) else Layered(Foundation(dict(table)), {})


def delta_between(before: Mapping[str, V], after: Mapping[str, V]) -> dict[str, V | None]:
    """None marks a path that is gone."""
    if isinstance(before, Layered) and isinstance(after, Layered):
        doubtful = {*before.foundation.differing_from(after.foundation), *before.layer, *after.layer}
        paths = [path for path in doubtful if before.get(path) != after.get(path)]
    else:
        paths = _differing(*(own.whole if isinstance(own, Layered) else own for own in (before, after)))
    return {path: after.get(path) for path in sorted(paths)}


def apply_delta(before: Mapping[str, V], delta: Mapping[str, V | None]) -> Layered[V]:
    own = layered(before)
    if not delta:
        return own
    below = own.foundation.entries
    return Layered(own.foundation, {p: value for p, value in {**own.layer, **delta}.items() if value != below.get(p)})


def paths_where(table: Mapping[str, V], is_wanted: Callable[[str], bool]) -> list[str]:
    """`is_wanted` must be a module's own function, since its answers are kept under it."""
    own = layered(table)
    shared = own.foundation.derived(lambda entries: list(filter(is_wanted, entries)), key=is_wanted)
    added = (path for path in own.layer if path not in own.foundation.entries and is_wanted(path))
    return [*(path for path in shared if path in own), *added]


def paths_under(table: Layered[V], roots: Collection[str]) -> set[str]:
    """Those that are among `roots`, or in a folder that is."""
    found = {root for root in roots if root in table}
    if folders := tuple(f"{root}/" for root in roots if root not in found):
        ordered: list[str] = table.foundation.derived(sorted)
        for folder in folders:
            # "0" is the character after "/".
            found.update(ordered[bisect_left(ordered, folder) : bisect_left(ordered, f"{folder[:-1]}0")])
        found.update(path for path in table.layer if path.startswith(folders))
    return {path for path in found if path in table}


def _differing(before: Mapping[str, V], after: Mapping[str, V]) -> list[str]:
    return [*(path for path, value in after.items() if before.get(path) != value), *(before.keys() - after.keys())]
