"""Which files of a tree import which. Only the imports that a question touches are resolved."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

from proof_replay_server.graph.facts import Summary, Surface
from proof_replay_server.graph.resolve.derived import Derived
from proof_replay_server.graph.resolve.exports import Exports
from proof_replay_server.graph.resolve.manifests import Manifests
from proof_replay_server.graph.resolve.modules import Modules, Resolution, stem_keys
from proof_replay_server.model.trees import Delta, ReadBlob


class Upheaval(NamedTuple):
    """What a change means for results that rest on the tree."""

    # A manifest has changed, so any specifier may mean something else.
    is_total: bool
    # The paths and `stem_keys` of the files that came or went, and the paths of those that export something else.
    keys: list[str]


class ImportGraph:
    def __init__(self, read_blob: ReadBlob, surface: Callable[[str, str], Surface]) -> None:
        """`surface` takes a path and a content hash."""
        self._read_blob = read_blob
        self._read_surface = surface
        self.tree: dict[str, str] = {}
        self.files: dict[str, Summary] = {}
        # The files whose specifiers are not in `_by_key` yet.
        self._unfiled: set[str] = set()
        self._start_anew()

    def apply(self, delta: Delta, summaries: Mapping[str, Summary]) -> Upheaval:
        """`summaries` are of the indexed files in `delta`."""
        moved = [path for path, digest in delta.items() if (digest is None) == (path in self.tree)]
        resurfaced = [
            p for p, new in summaries.items() if p in self.files and self.files[p].surface_hash != new.surface_hash
        ]
        for path in (path for path, digest in delta.items() if digest is None):
            self.tree.pop(path, None)
            self.files.pop(path, None)
            self._imports.pop(path, None)
        self.tree.update((path, digest) for path, digest in delta.items() if digest)
        self.files.update(summaries)
        if len(moved) >= len(self.tree) or any(map(self.manifests.depends_on, delta)):
            self._start_anew()
            return Upheaval(True, [])
        keys = [key for path in moved for key in (path, *stem_keys(path))]
        if keys or resurfaced:
            self.exports.forget()
        self._states.drop(keys)
        self._states.missing.update(summaries)
        self._unfiled.update(summaries)
        return Upheaval(False, [*keys, *resurfaced])

    def imports(self, path: str) -> list[tuple[Resolution, int]]:
        """Those that lead to a file of the tree, each with its line."""
        if path in self._states.missing:
            found = [(self.exports.resolve(path, name), line) for name, line in self.files[path].imports.items()]
            self._imports[path] = [(resolution, line) for resolution, line in found if resolution.path in self.files]
            self._states.note(path, (key for resolution, _ in found for key in resolution.keys))
        return self._imports[path]

    def importers(self, target: str) -> list[str]:
        candidates = self.possible_importers(target)
        return sorted(path for path in candidates if any(found.path == target for found, _ in self.imports(path)))

    def possible_dependents(self, targets: Iterable[str]) -> set[str]:
        """The files themselves, and all from which a chain of imports leads to one. It errs towards yes."""
        found = set(targets)
        pending = list(found)
        while pending:
            new = self.possible_importers(pending.pop()) - found
            found |= new
            pending += new
        return found

    def possible_importers(self, target: str) -> set[str]:
        if self._unfiled:
            self._file_specifiers()
        return {path for key in stem_keys(target) for path in self._by_key.get(key, ()) if path in self.files}

    def _file_specifiers(self) -> None:
        """Notes where each specifier could lead. Unlike where it does lead, that holds while files come and go."""
        known: dict[tuple[object, str], Collection[str]] = {}
        scopes: dict[object, int] = {}
        scope_of: dict[str, int] = {}
        for path in self._unfiled & self.files.keys():
            summary, folder = self.files[path], path.rpartition("/")[0]
            if folder not in scope_of:
                scope = self.manifests.mapping_at(folder), self.manifests.package_of(path)
                scope_of[folder] = scopes.setdefault(scope, len(scopes))
            for specifier in (*summary.imports, *summary.implied_imports):
                place = (folder if specifier.startswith(".") else scope_of[folder], specifier)
                if place not in known:
                    known[place] = self.modules.keys(path, specifier)
                for key in known[place]:
                    self._by_key[key].add(path)
        self._unfiled = set()

    def _start_anew(self) -> None:
        self.manifests = Manifests(self.tree, self._read_blob)
        self.modules = Modules(self.tree, self.manifests)
        self.exports = Exports(self.modules, self._surface)
        self._imports: dict[str, list[tuple[Resolution, int]]] = {}
        self._states = Derived(self.files)
        # By a key of `stem_keys`: every file that has ever had a specifier with that key.
        self._by_key: defaultdict[str, set[str]] = defaultdict(set)
        self._unfiled = set(self.files)

    def _surface(self, path: str) -> Surface:
        return self._read_surface(path, self.tree[path]) if path in self.files else Surface()
