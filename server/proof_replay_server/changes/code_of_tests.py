"""The code of a test in one tree: its own text, its helpers, fixtures and snapshots, and the runner's set-up files."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from proof_replay_server.changes.sources import Sources
from proof_replay_server.commands.package_scripts import named_files, scripts_behind
from proof_replay_server.languages.interface import DeclaredTest, ParsedFile
from proof_replay_server.languages.registry import language_of_test
from proof_replay_server.model.changes import TestCode
from proof_replay_server.model.evidence import TestId
from proof_replay_server.model.trees import Tree, content_hash

_SNAPSHOT_FILES = (".snap", ".snapshot")


class CodeReader:
    def __init__(
        self,
        tree: Tree,
        sources: Sources,
        is_test_file: Callable[[str], bool],
        is_code: Callable[[str], bool],
        possible_fixtures: Callable[[], Iterable[str]] | None = None,
    ) -> None:
        """`possible_fixtures` spares looking through the whole tree for them."""
        self._possible_fixtures = possible_fixtures or tree.keys
        self.tree = tree
        self._sources = sources
        self._is_test_file = is_test_file
        self._is_code = is_code

    def is_test_file(self, path: str) -> bool:
        return self._is_test_file(path)

    def parsed(self, path: str) -> ParsedFile | None:
        return self._sources.parsed(path, self.tree.get(path))

    def content(self, path: str) -> bytes | None:
        """Empty for a file that is not in this tree. None if its content was not kept."""
        return self._sources.read_blob(self.tree[path]) if path in self.tree else b""

    def is_code(self, path: str) -> bool:
        return self._is_code(path)

    def is_same_code(self, path: str, other: "CodeReader") -> bool:
        own, others = self.tree.get(path), other.tree.get(path)
        return own == others or bool(own and others and self._sources.is_same_code(path, others, own))

    def declarations_of(self, test: TestId) -> Sequence[DeclaredTest]:
        file = self.parsed(test.file)
        return file.tests_reported_as(test.name) if file else ()

    def has(self, test: TestId, *, like: "CodeReader") -> bool:
        """Is the test here, as far as the source of `like`, where it ran, can show that?"""
        has_file = self.parsed(test.file) and like.parsed(test.file)
        return bool(has_file and (self.declarations_of(test) or not like.declarations_of(test)))

    def code(self, test: TestId, loaded: Iterable[str]) -> TestCode:
        """`loaded` is what the test's process was seen to load: set-up files are among it."""
        if declarations := self.declarations_of(test):
            parts = {part for declared in declarations for part in declared.code(self)}
        else:
            # Code that no test refers to can still break the loading of the file.
            parts = self._file_parts(test.file, with_unused_code=not test.name)
        return frozenset({*parts, *self.snapshot_entries(test), *self._set_up_parts(loaded)})

    def command_code(self, argv: tuple[str, ...], cwd: str, test_files: Iterable[str]) -> TestCode:
        scripts = scripts_behind(argv, cwd, self.tree, self._sources.read_blob)
        named = [path for path in named_files([*argv, *scripts], cwd, self.tree) if self.is_test_file(path)]
        files = {path for path in (*named, *test_files) if path in self.tree}
        command = content_hash("\0".join((cwd, *argv, *scripts)).encode())
        return frozenset({command, *(part for path in files for part in self._file_parts(path))})

    def snapshot_entries(self, test: TestId) -> set[str]:
        return language_of_test(test).snapshot_entries(test, self.tree, self._sources.read_blob)

    @cached_property
    def fixtures(self) -> list[str]:
        paths = sorted(path for path in self._possible_fixtures() if path in self.tree)
        languages = ((path, self._sources.languages.of(path, self.tree[path])) for path in paths)
        data = (path for path, language in languages if not (language and language.shows_every_use))
        return [path for path in data if not path.endswith(_SNAPSHOT_FILES) and self.is_test_file(path)]

    def _file_parts(self, path: str, *, with_unused_code: bool = False) -> set[str]:
        file = self.parsed(path)
        if file is None:
            return {f"{path} {self.tree.get(path)}"}
        return file.code_as_test_file(self, with_unused_code=with_unused_code)

    def _set_up_parts(self, loaded: Iterable[str]) -> set[str]:
        """Test code that the runner loads by its own config, with no import from a test."""
        files = [file for path in loaded if self.is_test_file(path) and (file := self.parsed(path))]
        imported = {
            language.resolve_import(file.path, specifier, self.tree)
            for file in files
            if (language := self._sources.languages.of(file.path, self.tree[file.path]))
            for specifier in file.imports()
        }
        paths = [file.path for file in files if not file.tests and file.path not in imported]
        return {part for path in paths for part in self._file_parts(path)}
