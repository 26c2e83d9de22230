"""The project's own description of itself: package.json, workspace lists and tsconfig.json."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath
from typing import Any

import yaml

from proof_replay_server.model.trees import ReadBlob, Tree, manifests_in

Json = dict[str, Any]

_COMMENT_OR_TRAILING_COMMA = re.compile(
    r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/|,(?=(?:\s|//[^\n]*|/\*.*?\*/)*[}\]])', re.DOTALL
)
_DEPENDENCY_KINDS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_DESCRIBES_PROJECT = re.compile(r"(^|/)(package\.json|pnpm-workspace\.yaml|[tj]sconfig[^/]*\.json)$")


@dataclass(frozen=True)
class PathMapping:
    """What a tsconfig.json says about bare specifiers. Paths are from the root."""

    base_url: str | None = None
    paths: tuple[tuple[str, tuple[str, ...]], ...] = ()
    out_dir: str | None = None
    root_dir: str | None = None


def joined(folder: str, path: str) -> str:
    result = posixpath.normpath(posixpath.join(folder, path))
    return "" if result == "." else result


def folders_above(folder: str) -> Iterator[str]:
    """Itself first, and the root last."""
    while folder:
        yield folder
        folder = posixpath.dirname(folder)
    yield ""


def part(document: Any, key: str, kind: type[Any] = dict) -> Any:
    """Empty if it is missing or of another type."""
    value = document.get(key) if isinstance(document, dict) else None
    return value if isinstance(value, kind) else kind()


class Manifests:
    """It remembers what it has read. Make a new one when a file that it `depends_on` changes."""

    def __init__(self, tree: Tree, read_blob: ReadBlob) -> None:
        self._tree = tree
        self._read_blob = read_blob
        self._asked_for: set[str] = set()
        self.document: Callable[[str], Json] = cache(self._document)
        self.mapping_at: Callable[[str], PathMapping] = cache(self._mapping_at)
        self.visible_packages: Callable[[str], dict[str, str]] = cache(self._visible_packages)
        self._members: Callable[[str], dict[str, str]] = cache(self._read_members)
        self.packages = set(map(posixpath.dirname, manifests_in(tree)))

    def depends_on(self, path: str) -> bool:
        return path in self._asked_for or bool(_DESCRIBES_PROJECT.search(path))

    def manifest(self, package: str) -> Json:
        return self.document(joined(package, "package.json"))

    def package_of(self, path: str) -> str:
        """The folder of the nearest package.json, or the root."""
        return next((folder for folder in folders_above(posixpath.dirname(path)) if folder in self.packages), "")

    def dependencies(self, package: str) -> Json:
        return {
            name: wanted for kind in _DEPENDENCY_KINDS for name, wanted in part(self.manifest(package), kind).items()
        }

    def _document(self, path: str) -> Json:
        self._asked_for.add(path)
        content = self._read_blob(self._tree[path]) if path in self._tree else None
        text = (content or b"").decode("utf-8-sig", errors="replace")
        with suppress(ValueError, yaml.YAMLError, RecursionError):
            is_yaml = path.endswith(".yaml")
            found = yaml.safe_load(text) if is_yaml else json.loads(_COMMENT_OR_TRAILING_COMMA.sub(r"\1", text))
            return found if isinstance(found, dict) else {}
        return {}

    def _visible_packages(self, package: str) -> dict[str, str]:
        """By name: the members of the workspaces around it, the nearest winning, and what it links by path."""
        found: dict[str, str] = {}
        for folder in reversed(list(folders_above(package))):
            found |= self._members(folder)
        for name, wanted in self.dependencies(package).items():
            protocol, _, target = str(wanted).partition(":")
            if protocol in ("file", "link", "portal") and joined(package, target) in self.packages:
                found[name] = joined(package, target)
            elif protocol == "npm":
                found.pop(name, None)
        if "exports" in self.manifest(package):
            found[part(self.manifest(package), "name", str)] = package
        return found

    def _read_members(self, folder: str) -> dict[str, str]:
        manifest = self.manifest(folder)
        listed = [
            *part(manifest, "workspaces", list),
            *part(part(manifest, "workspaces"), "packages", list),
            *part(self.document(joined(folder, "pnpm-workspace.yaml")), "packages", list),
        ]
        members: set[str] = set()
        for glob in map(str, listed):
            pattern = re.escape(joined(folder, glob.lstrip("!"))).replace(r"\*\*", ".*").replace(r"\*", "[^/]*")
            matches = {package for package in self.packages if re.fullmatch(pattern, package)}
            members = members - matches if glob.startswith("!") else members | matches
        return {part(self.manifest(member), "name", str): member for member in sorted(members)}

    def _mapping_at(self, folder: str) -> PathMapping:
        for name in ("tsconfig.json", "jsconfig.json"):
            if (path := joined(folder, name)) in self._tree:
                # A solution file leaves the options to the projects that it lists.
                references = (part(entry, "path", str) for entry in part(self.document(path), "references", list))
                files = [path, *(joined(folder, found) for found in references if found.endswith(".json"))]
                mappings = [_mapping(self._options(file, 0), folder) for file in files]
                return next((found for found in mappings if found.paths or found.base_url is not None), mappings[0])
        return self.mapping_at(posixpath.dirname(folder)) if folder else PathMapping()

    def _options(self, path: str, depth: int) -> dict[str, tuple[str, Any]]:
        """Each compiler option, with the folder of the file that sets it."""
        document, folder = self.document(path), posixpath.dirname(path)
        options: dict[str, tuple[str, Any]] = {}
        for base in (part(document, "extends", list) or [part(document, "extends", str)]) if depth < 10 else ():
            if found := self._base_config(str(base), folder):
                options |= self._options(found, depth + 1)
        return options | {name: (folder, value) for name, value in part(document, "compilerOptions").items()}

    def _base_config(self, base: str, folder: str) -> str | None:
        if not base.startswith("."):
            name, rest = split_specifier(base)
            package = (
                self.visible_packages(self.package_of(joined(folder, "tsconfig.json"))).get(name) if name else None
            )
            if package is None:
                return None
            folder, base = package, rest
        candidates = (joined(folder, base + ending) for ending in ("", ".json", "/tsconfig.json"))
        return next((path for path in candidates if self.document(path)), None)


def split_specifier(specifier: str) -> tuple[str, str]:
    """`@scope/name/sub` gives `@scope/name` and `./sub`."""
    parts = PurePosixPath(specifier).parts
    length = 2 if specifier.startswith("@") else 1
    return "/".join(parts[:length]), "/".join([".", *parts[length:]])


def _mapping(options: dict[str, tuple[str, Any]], own_folder: str) -> PathMapping:
    def path_from(folder: str, value: str) -> str:
        is_own = value.startswith("${configDir}")
        return joined(own_folder, f".{value.removeprefix('${configDir}')}") if is_own else joined(folder, value)

    folders = {name: path_from(*entry) for name, entry in options.items() if isinstance(entry[1], str)}
    paths_folder, paths = options.get("paths", ("", {}))
    base = folders.get("baseUrl", paths_folder)
    patterns = [
        (pattern, tuple(path_from(base, str(target)) for target in part(paths, pattern, list)))
        for pattern in (paths if isinstance(paths, dict) else ())
    ]
    return PathMapping(folders.get("baseUrl"), tuple(patterns), folders.get("outDir"), folders.get("rootDir"))
