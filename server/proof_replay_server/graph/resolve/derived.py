"""Keeps track of which files' results no longer hold."""

from collections import defaultdict
from collections.abc import Iterable


class Derived:
    """Something for each file, dropped when anything that it rests on changes."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.missing = set(paths)
        # Entries are never removed from these, which at worst drops a file too often.
        self._dependents: defaultdict[str, set[str]] = defaultdict(set)

    def note(self, path: str, rests_on: Iterable[str]) -> None:
        self.missing.discard(path)
        for key in rests_on:
            self._dependents[key].add(path)

    def drop(self, keys: Iterable[str]) -> None:
        for key in keys:
            self.missing |= self._dependents.pop(key, set())
