"""Which file of the tree a specifier names."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

from proof_replay_server.graph.resolve.conventions import conventional_paths
from proof_replay_server.graph.resolve.manifests import Manifests, joined, part, split_specifier
from proof_replay_server.model.trees import Tree

T = TypeVar("T")

_TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
_JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")
_TWINS = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_EXTENSION = re.compile(r"(\.d)?\.([cm]?[jt]sx?|json|vue)$")
_OUTPUT = re.compile(r"(^|/)(dist|build|lib|out)(/(esm|cjs|es|types))?(/src)?(?=/)")
_ENTRY_FIELDS = ("source", "module", "main", "types")


class Resolution(NamedTuple):
    path: str | None
    reason: str
    # The `stem_keys` of any file whose coming or going could change it.
    keys: frozenset[str]


def stem_keys(path: str) -> list[str]:
    stem = _EXTENSION.sub("", path)
    return [f"?{stem}", *([f"?{posixpath.dirname(stem)}"] if posixpath.basename(stem) == "index" else [])]


class Modules:
    def __init__(self, tree: Tree, manifests: Manifests) -> None:
        self._tree = tree
        self._manifests = manifests

    def resolve(self, importer: str, specifier: str) -> Resolution:
        keys: set[str] = set()
        extensions = _TYPESCRIPT + _JAVASCRIPT if importer.endswith(_TYPESCRIPT) else _JAVASCRIPT + _TYPESCRIPT
        for base, reason in self._candidates(importer, specifier.partition("?")[0]):
            keys.update(_keys(base))
            if found := next((path for path in _spellings(base, extensions) if path in self._tree), None):
                return Resolution(found, reason, frozenset(keys))
        return Resolution(None, "", frozenset(keys))

    def keys(self, importer: str, specifier: str) -> set[str]:
        """Any file that the specifier could name has one of these among its `stem_keys`, whichever files there are."""
        return {key for base, _ in self._candidates(importer, specifier.partition("?")[0]) for key in _keys(base)}

    def entry_files(self, package: str) -> tuple[str, ...]:
        manifest = self._manifests.manifest(package)
        programs = [*part(manifest, "bin").values(), part(manifest, "bin", str)]
        named = [
            *_targets(manifest.get("exports")),
            *(part(manifest, field, str) for field in _ENTRY_FIELDS),
            *programs,
        ]
        found = (self._first_file(self._sources(package, str(target))) for target in named if target)
        usual = (self._first_file([joined(package, name)]) for name in ("src/index", "src/main", "index", "src/server"))
        return tuple(dict.fromkeys(filter(None, found))) or tuple(filter(None, usual))[:1]

    def entry_file(self, package: str, target: str) -> str | None:
        """The file that a path in a package.json names, or the source that it is built from."""
        return self._first_file(self._sources(package, target))

    def _first_file(self, bases: Iterable[str]) -> str | None:
        paths = (path for base in bases for path in _spellings(base, _TYPESCRIPT + _JAVASCRIPT))
        return next((path for path in paths if path in self._tree), None)

    def _candidates(self, importer: str, specifier: str) -> Iterator[tuple[str, str]]:
        manifests, folder = self._manifests, posixpath.dirname(importer)
        if specifier.startswith("."):
            base = joined(folder, specifier)
            if base in manifests.packages and not specifier.endswith(_JAVASCRIPT):
                yield from ((entry, "the entry of a folder") for entry in self._subpath(base, "."))
            yield joined(base, "index") if specifier.endswith(("/", ".")) else base, "a relative path"
            return
        mapping = manifests.mapping_at(folder)
        targets, wildcard = _best_match(mapping.paths, specifier)
        yield from ((target.replace("*", wildcard), "`paths` in tsconfig.json") for target in targets or ())
        if mapping.base_url is not None:
            yield joined(mapping.base_url, specifier), "`baseUrl` in tsconfig.json"
        own = manifests.package_of(importer)
        yield from conventional_paths(specifier, own, manifests.dependencies(own))
        if specifier.startswith("#"):
            mapped = self._mapped(own, part(manifests.manifest(own), "imports"), specifier)
            yield from ((base, "`imports` in package.json") for base in mapped)
        elif specifier:
            name, rest = split_specifier(specifier)
            if (package := manifests.visible_packages(own).get(name)) is not None:
                yield from ((base, "a package of the workspace") for base in self._subpath(package, rest))

    def _subpath(self, package: str, subpath: str) -> Iterator[str]:
        manifest = self._manifests.manifest(package)
        exports = manifest.get("exports")
        if exports is not None:
            has_subpaths = isinstance(exports, dict) and any(key.startswith(".") for key in exports)
            yield from self._mapped(package, exports if has_subpaths else {".": exports}, subpath)
            return
        fields = [part(manifest, field, str) for field in _ENTRY_FIELDS]
        for target in filter(None, [*fields, "index", "src/index"] if subpath == "." else [subpath]):
            yield from self._sources(package, target)

    def _mapped(self, package: str, table: dict[str, Any], key: str) -> Iterator[str]:
        conditions, wildcard = _best_match(table.items(), key)
        for target in _targets(conditions):
            yield from self._sources(package, target.replace("*", wildcard))

    def _sources(self, package: str, target: str) -> Iterator[str]:
        """A manifest often names build output. The graph wants the source of that."""
        path, mapping = joined(package, target), self._manifests.mapping_at(package)
        stem = _EXTENSION.sub("", path)
        if mapping.out_dir and path.startswith(f"{mapping.out_dir}/"):
            for source_folder in (mapping.root_dir, joined(package, "src"), package):
                if source_folder is not None:
                    yield joined(source_folder, stem.removeprefix(f"{mapping.out_dir}/"))
        yield stem if ".d." in posixpath.basename(path) else path
        inside = stem.removeprefix(package).lstrip("/")
        if _OUTPUT.match(inside):
            yield joined(package, _OUTPUT.sub("src", inside, count=1))


def _keys(base: str) -> tuple[str, str]:
    return f"?{base}", f"?{_EXTENSION.sub('', base)}"


def _spellings(base: str, extensions: tuple[str, ...]) -> Iterator[str]:
    stem, extension = posixpath.splitext(base)
    twins = [stem + twin for twin in _TWINS.get(extension, ())]
    yield from (*twins, base) if extensions[0] == ".ts" else (base, *twins)
    yield from (base + ending for ending in (*extensions, ".json", ".d.ts"))
    yield from (posixpath.join(base, f"index{ending}") for ending in (*extensions, ".d.ts"))
    yield from (f"{base}.vue", posixpath.join(base, "index.vue"))
    yield f"{stem}.d.ts" if twins else base


def _best_match(table: Iterable[tuple[str, T]], key: str) -> tuple[T | None, str]:
    """An exact entry, else the pattern with the longest start. With what its `*` stands for."""
    best: tuple[int, T | None, str] = (-1, None, "")
    for pattern, value in table:
        start, star, end = pattern.partition("*")
        if pattern == key:
            return value, ""
        if star and len(start) > best[0] and key.startswith(start) and key[len(start) :].endswith(end):
            best = (len(start), value, key[len(start) : len(key) - len(end)])
    return best[1:]


def _targets(conditions: Any) -> Iterator[str]:
    """Under whichever condition, in the manifest's order."""
    if isinstance(conditions, str):
        yield conditions
    elif isinstance(conditions, dict | list):
        for inner in conditions.values() if isinstance(conditions, dict) else conditions:
            yield from _targets(inner)
