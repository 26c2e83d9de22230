"""Which files of a run load or name a given file."""

import json
import posixpath
import re
from fnmatch import fnmatch
from functools import cache, cached_property
from typing import NamedTuple

from proof_replay_server.changes.file_names import TEST_FOLDERS, folders_above
from proof_replay_server.changes.mentions import Mention, Mentions, MentionTable, word_of
from proof_replay_server.changes.versions import Versions, strings_in, table_in
from proof_replay_server.model.trees import new_versions

_EXTENSION = re.compile(r"(\.d)?\.([cm]?[jt]sx?|json|vue|svelte)$")
_SOURCE_OR_OUTPUT = re.compile(r"^(src|lib|dist|build|out)/((esm|cjs|types)/)?")
_WORD = re.compile(r"[\w@.*/-]+")
ENTRY_FIELDS = ("main", "module", "browser", "bin", "exports")
_DEPENDENCY_FIELDS = ("dependencies", "devDependencies", "peerDependencies")
_RUNNER_FIELDS = ("jest", "mocha", "ava", "tap", "tsd")
_RUNNER_FILES = (".mocharc.json", ".mocharc.jsonc", ".mocharc.yml", ".mocharc.yaml", "jest.config.json", "angular.json")


class _Sorted(NamedTuple):
    """The mentions that share a word: all by their path, and the imports by their module."""

    paths: dict[str, list[Mention]]
    imports: dict[str, list[Mention]]


class References:
    """Its answers err towards yes: a path in a comment counts, and so does an alias that ends like the file's path."""

    def __init__(self, versions: Versions, mentions: Mentions) -> None:
        self._versions = versions
        self._table = mentions.table_for(versions.baseline)
        self._with_word = cache(self._find_word)
        self._entries = cache(self._find_entries)
        self._in_runner_settings = cache(self._find_in_runner_settings)

    def to_file(self, path: str, *, only_changed: bool = False) -> list[Mention]:
        """The imports of it, and the paths that lead to it. Looking only in changed files spares reading the tree."""
        module = _EXTENSION.sub("", path)
        modules = [module, posixpath.dirname(path) or "."] if posixpath.basename(module) == "index" else [module]
        found = [own for own in self._ending_like(path, only_changed) if _leads_to(own, path) and not own.rest]
        for name in modules:
            imports = self._with_word(word_of(name), only_changed).imports
            found += (
                own for ending in _endings(name) for own in imports.get(ending, ()) if self._imports(own, name, path)
            )
        return found

    def to_folder(self, folder: str) -> list[Mention]:
        """Paths to the folder itself, or to a computed name in it."""
        return [own for own in self.to_namesakes(folder) if _leads_to(own, folder) and (own.rest or not own.specifier)]

    def to_namesakes(self, path: str) -> list[Mention]:
        """All that ends like this file or folder, wherever it may start."""
        return [own for own in self._ending_like(path, False) if own.path == path or not own.is_anchored]

    def is_entry(self, path: str) -> bool:
        """Its package.json offers it, or what is built from it, to the package's users."""
        package = self._versions.package_of(path)
        return _as_entry(path.removeprefix(package).lstrip("/")) in self._entries(package)

    def is_offered_to_others(self, path: str) -> bool:
        """It is an entry of a package that may be published, whose users are not in the tree."""
        manifests = self._versions.manifests(self.package_of(path))
        return self.is_entry(path) and not all(own.get("private") is True for own in manifests)

    def package_of(self, path: str) -> str:
        return self._versions.package_of(path)

    def path_in_package(self, path: str) -> str:
        return path.removeprefix(self.package_of(path)).lstrip("/")

    def may_import(self, importer: str, specifier: str, target: str) -> bool:
        """Another package of the workspace is installed by its name only for those that depend on it."""
        package, other = self.package_of(importer), self.package_of(target)
        names = {str(own.get("name")) for own in self._versions.manifests(other)}
        if package == other or not any(f"{specifier}/".startswith(f"{name}/") for name in names):
            return True
        manifests = (own for folder in (package, "") for own in self._versions.manifests(folder))
        return any(names & table_in(own, field).keys() for own in manifests for field in _DEPENDENCY_FIELDS)

    def specifiers_in(self, path: str, digest: str) -> set[str]:
        self._table.read([(path, digest)])
        return self._table.specifiers[path, digest]

    def is_published(self, path: str) -> bool:
        """Its package.json lists it, or a folder around it, among the files to ship."""
        package = self._versions.package_of(path)
        inside = path.removeprefix(package).lstrip("/")
        listed = strings_in([own.get("files") for own in self._versions.manifests(package)])
        patterns = (own.removeprefix("./").strip("/") for own in listed)
        return self.is_entry(path) or any(fnmatch(inside, own) or inside.startswith(f"{own}/") for own in patterns)

    def is_in_runner_settings(self, path: str, *folders: str) -> bool:
        """A test script, or a runner's config that is no code, names it or something in one of these folders."""
        package = self._versions.package_of(folders[0] if folders else path)
        module, *inside = (_EXTENSION.sub("", own.removeprefix(package).lstrip("/")) for own in (path, *folders))
        words = self._in_runner_settings(package, is_old=path in self._versions.baseline)
        return module in words or any(word.startswith(f"{folder}/") for folder in inside for word in words)

    @cached_property
    def table(self) -> MentionTable:
        self._table.read_tree(self._versions.baseline)
        return self._of_changed_files

    @cached_property
    def _of_changed_files(self) -> MentionTable:
        baseline, *later = self._versions.trees
        self._table.read(entry for tree in later for entry in new_versions(baseline, tree))
        return self._table

    def _imports(self, mention: Mention, module: str, path: str) -> bool:
        if mention.is_anchored:
            return _module_of(mention) == module
        ending, versions = _module_of(mention), self._versions
        prefix = {part.lstrip("@~#$") for part in _EXTENSION.sub("", mention.path).removesuffix(ending).split("/")}
        folders = module.removesuffix(ending).split("/")[:-1]
        hints = {own for own in folders if own in TEST_FOLDERS or own.startswith("__")}
        # `yargs/helpers` does not name test/helpers.js, but `@test/helpers` may.
        if hints:
            return bool(hints & prefix)
        package = versions.package_of(path)
        if package == versions.package_of(mention.file) or prefix.intersection(folders):
            return True
        return any(mention.path.startswith(f"{own.get('name')}/") for own in versions.manifests(package))

    def _ending_like(self, path: str, only_changed: bool) -> list[Mention]:
        paths = self._with_word(word_of(path), only_changed).paths
        return [own for ending in _endings(path) for own in paths.get(ending, ())] if paths else []

    def _find_word(self, word: str, only_changed: bool) -> _Sorted:
        found = _Sorted({}, {})
        for own in tuple((self._of_changed_files if only_changed else self.table).by_word.get(word, ())):
            is_left_out = only_changed and self._versions.baseline.get(own.file) == own.digest
            if not is_left_out and self._versions.holds(own.file, own.digest):
                found.paths.setdefault(own.path, []).append(own)
                if own.specifier and not own.rest:
                    found.imports.setdefault(_module_of(own), []).append(own)
        return found

    def _find_entries(self, package: str) -> set[str]:
        fields = [own.get(field) for own in self._versions.manifests(package) for field in ENTRY_FIELDS]
        return {_as_entry(posixpath.normpath(target)) for target in strings_in(fields)}

    def _find_in_runner_settings(self, package: str, *, is_old: bool) -> set[str]:
        versions, texts = self._versions, []
        for tree in versions.trees[: 1 if is_old else None]:
            digests = (tree.get(posixpath.join(package, name)) for name in _RUNNER_FILES)
            texts += [(versions.read_blob(digest) or b"").decode(errors="replace") for digest in digests if digest]
            if digest := tree.get(posixpath.join(package, "package.json")):
                manifest = versions.manifest(digest)
                texts += [str(line) for name, line in table_in(manifest, "scripts").items() if "test" in name]
                texts += [json.dumps(manifest.get(field)) for field in _RUNNER_FIELDS]
        return {_EXTENSION.sub("", word.lstrip("./")) for text in texts for word in _WORD.findall(text)}


def _endings(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _module_of(mention: Mention) -> str:
    """Without its extension, and without the first part of an alias or of a package's name."""
    module = _EXTENSION.sub("", mention.path)
    if mention.is_anchored:
        return module
    parts = module.split("/")
    is_scoped = len(parts) > 2 and parts[0].startswith("@") and parts[0] != "@"
    return "/".join(parts[2 if is_scoped else 1 :]) or (module[1:] if module.startswith(("@", "~", "#", "$")) else "")


def _leads_to(mention: Mention, path: str) -> bool:
    """From the file that mentions it, or from a folder above that."""
    if mention.is_anchored:
        return mention.path == path
    return path.removesuffix(mention.path).rstrip("/") in folders_above(mention.file)


def _as_entry(path: str) -> str:
    return _SOURCE_OR_OUTPUT.sub("src/", _EXTENSION.sub("", path))
