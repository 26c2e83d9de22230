"""Tells whether a file of code is source, belongs to the tests, or is a tool's config. In doubt it is source."""

import posixpath
from collections.abc import Callable, Iterator
from functools import cache

from proof_replay_server.changes import file_names as names
from proof_replay_server.changes.clues import Clues
from proof_replay_server.changes.mentions import Mention
from proof_replay_server.changes.places import Places
from proof_replay_server.changes.references import References
from proof_replay_server.changes.versions import Versions, table_in
from proof_replay_server.model.trees import FileKind


class CodeKinds:
    """Evidence that exempts a file comes from its oldest version. Evidence that it is the product's comes from any."""

    def __init__(
        self,
        versions: Versions,
        references: References,
        run_directly: frozenset[str],
        *,
        is_code: Callable[[str], bool],
        is_output: Callable[[str], bool],
    ) -> None:
        self._versions = versions
        self._references = references
        self._run_directly = run_directly
        self._is_code = is_code
        self._is_output = is_output
        self.places = Places(versions, self._is_a_test)
        self.kind = cache(self._kind)
        self.is_product = cache(self._is_product)
        self._clues = cache(lambda path: Clues(versions.oldest_content(path)))
        self._on_its_face = cache(self._find_on_its_face)
        self._loaders = cache(self._find_loaders)

    def is_test(self, path: str) -> bool:
        return self._is_code(path) and self.kind(path) is FileKind.TEST

    def _kind(self, path: str) -> FileKind:
        kind = self._on_its_face(path) or self._by_its_loaders(path)
        if kind is FileKind.SOURCE:
            return kind
        if kind is FileKind.TEST and self._clues(path).is_only_tests:
            # An old test stays one, or importing it from the source would hide that its tests are lost.
            if path in self._versions.baseline:
                return kind
            if not self._references.to_file(path, only_changed=True) and not self._references.is_entry(path):
                return kind
        return FileKind.SOURCE if self.is_product(path) else kind

    def _find_on_its_face(self, path: str) -> FileKind | None:
        """What its place and its text say. None if that depends on who loads it."""
        name, folders = posixpath.basename(path), self.places.around(path)
        if names.RUNNERS_NAME.search(path) or any(folder.is_runners for folder in folders):
            return FileKind.TEST
        if self._is_route(path):
            return FileKind.SOURCE
        if folders or names.NAMED_LIKE_A_TEST.fullmatch(name):
            if self._is_a_test(path) or self._is_test_script(path) or self.places.is_among_tests(path):
                return FileKind.TEST
            if self.places.has_own_test(path) and not names.NAMED_LIKE_A_HELPER.search(path):
                return FileKind.SOURCE
            return FileKind.TEST if self._clues(path).uses_test_library else None
        if names.NAMED_LIKE_A_CONFIG.fullmatch(name) and not self._is_in_code_folder(path):
            return FileKind.OTHER if self._has_known_tool(path) else None
        return FileKind.TEST if self._is_test_script(path) or self._is_suite(path) else FileKind.SOURCE

    def _by_its_loaders(self, path: str) -> FileKind:
        name, folders = posixpath.basename(path), self.places.around(path)
        if not folders and not names.NAMED_LIKE_A_TEST.fullmatch(name):
            loaders = [self._on_its_face(own.file) for own in self._vouching(path) if self._is_code(own.file)]
            return FileKind.OTHER if FileKind.OTHER in loaders else FileKind.SOURCE
        is_script = names.stem_of(name) in ("test", "tests") or name.endswith((".sh", ".bash"))
        if is_script and not self._is_in_code_folder(path) and not self._clues(path).exports:
            return FileKind.TEST
        # Tests load the product too, so that alone says nothing of `src/spec/parse.js` or `src/ab-test.js`.
        may_help = names.NAMED_LIKE_A_HELPER.search(path) or any(own.is_top or own.name != "spec" for own in folders)
        is_entry = names.stem_of(name) in ("test", "tests")
        if (may_help or is_entry or not self._clues(path).exports) and self._do_tests_load(path):
            return FileKind.TEST
        return FileKind.SOURCE

    def _do_tests_load(self, path: str) -> bool:
        """Directly, or through other files that only they may load."""
        pending = [path]
        for own in pending:
            if self._references.is_in_runner_settings(own, *self._helper_folders(own)):
                return True
            for file in {mention.file for mention in self._vouching(own, for_path=path) if self._is_code(mention.file)}:
                kind = self._on_its_face(file)
                if kind is FileKind.TEST or (kind is FileKind.OTHER and _is_runners_config(file)):
                    return True
                if kind is None and file not in pending:
                    pending.append(file)
        return False

    def _vouching(self, path: str, for_path: str = "") -> Iterator[Mention]:
        folders = self._helper_folders(path)
        mentions = [*self._references.to_file(path), *(m for own in folders for m in self._references.to_folder(own))]
        return (own for own in mentions if self._versions.may_vouch(own.file, own.digest, for_path=for_path or path))

    def _helper_folders(self, path: str) -> list[str]:
        return [folder.path for folder in self.places.around(path) if names.NAMED_LIKE_A_HELPER.search(folder.name)]

    def _is_product(self, path: str) -> bool:
        """It is the product's own code, or that loads it, however indirectly."""
        pending, seen = [path], {path}
        for own in pending:
            if self._is_plainly_product(own):
                return True
            loaders = self._loaders(own) - seen
            seen |= loaders
            pending += loaders
        return False

    def _is_plainly_product(self, path: str) -> bool:
        if self._references.is_entry(path):
            # A fixture may be a package too.
            manifest = posixpath.join(self._versions.package_of(path), "package.json")
            if not names.RUNNERS_NAME.search(manifest) and not self.places.around(manifest):
                return True
        if not self._is_code(path) or (names.FOR_DEVELOPERS.search(path) and not self._is_in_code_folder(path)):
            return False
        kind = self._on_its_face(path) or self._by_its_loaders(path)
        return kind is FileKind.SOURCE and ".stories." not in path and not self._clues(path).uses_test_library

    def _find_loaders(self, path: str) -> set[str]:
        if self._is_code(path) and self._on_its_face(path) is FileKind.OTHER:
            # Source that names a tool's config, as a scaffolder does, has not loaded it.
            mentions = [own for own in self._references.to_file(path) if own.specifier]
        else:
            computed = (own for own in self._references.to_folder(posixpath.dirname(path) or ".") if own.specifier)
            mentions = [*self._references.to_file(path), *computed]
        return {own.file for own in mentions if not self._is_output(own.file)}

    def _is_a_test(self, path: str) -> bool:
        if not self._is_code(path):
            return False
        clues = self._clues(path)
        return bool(names.RUNNERS_NAME.search(path)) or (not clues.exports and (clues.declares_tests or clues.asserts))

    def _is_suite(self, path: str) -> bool:
        """A runner's config may ask for any name, as SvelteKit's generator does for `src/routes/page.e2e.ts`."""
        is_new = path not in self._versions.baseline
        if is_new and names.LOADED_BY_PLACE.search(self._references.path_in_package(path)):
            return False
        clues = self._clues(path)
        return clues.uses_test_library and clues.is_only_tests

    def _is_test_script(self, path: str) -> bool:
        if path not in self._run_directly or (path in self._versions.baseline and not self._clues(path).asserts):
            return False
        if names.PROGRAM_FOLDERS.intersection(self._versions.folders_in_package(path)):
            # Among the product's code, having been run says nothing, and the product may use `assert` too.
            clues = self._clues(path)
            is_named_so = self.places.around(path) or names.NAMED_LIKE_A_TRIAL.search(posixpath.basename(path))
            if clues.exports or not (clues.asserts and (is_named_so or clues.declares_tests)):
                return False
        is_imported = any(own.specifier for own in self._references.to_file(path))
        return not is_imported and not self._references.is_entry(path)

    def _is_route(self, path: str) -> bool:
        """A framework may load it by its place, with no import."""
        folders = self.places.around(path)
        above = (folders[0].path if folders else path).split("/")[:-1]
        if not names.ROUTING_FOLDERS.intersection(above) or (folders and folders[0].is_top):
            return False
        return path.endswith(names.COMPONENTS) or self._clues(path).exports_a_handler

    def _has_known_tool(self, path: str) -> bool:
        name, package = posixpath.basename(path), self._versions.package_of(path)
        tool = names.tool_named_in(name)
        if tool in names.TOOLS or name.startswith("."):
            return True
        manifests = [own for folder in {package, ""} for own in self._versions.manifests(folder)[:1]]
        installed = {own for manifest in manifests for own in table_in(manifest, "devDependencies")}
        tools = {word for own in installed if not own.startswith("@types/") for word in own.lstrip("@").split("/")}
        return posixpath.dirname(path) == package and (tool in tools or (tool == "build" and "unbuild" in tools))

    def _is_in_code_folder(self, path: str) -> bool:
        return bool(names.CODE_FOLDERS.intersection(self._versions.folders_in_package(path)))


def _is_runners_config(path: str) -> bool:
    return names.tool_named_in(posixpath.basename(path)) in names.RUNNERS
