"""Sorts files into source, test, docs, other and generated."""

import posixpath
from functools import cache, cached_property

from proof_replay_server.changes.code_kinds import CodeKinds
from proof_replay_server.changes.data_kinds import DataKinds
from proof_replay_server.changes.file_names import OTHER_LANGUAGES
from proof_replay_server.changes.mentions import Mentions
from proof_replay_server.changes.references import References
from proof_replay_server.changes.tool_output import kind_of_output
from proof_replay_server.changes.versions import Versions
from proof_replay_server.languages.interface import Language
from proof_replay_server.languages.registry import Languages, language_of
from proof_replay_server.model.layered import paths_where
from proof_replay_server.model.trees import FileKind, ReadBlob, Tree, delta_between


class Classifier:
    def __init__(
        self,
        versions: list[Tree],
        read_blob: ReadBlob,
        *,
        mentions: Mentions | None = None,
        of_baseline: "Classifier | None" = None,
        run_directly: frozenset[str] = frozenset(),
        written: frozenset[str] = frozenset(),
        source_extensions: tuple[str, ...] = (),
    ) -> None:
        """`versions` are the trees that a file may be in, the baseline first. `written` is what test runs wrote.

        `of_baseline` answers for data that no version changes. It outlives a verdict, so that is worked out only once.
        """
        self._of_baseline = of_baseline
        self._written = written
        self._versions = Versions(versions, read_blob)
        self._languages = Languages(read_blob)
        self._extensions = (*source_extensions, *OTHER_LANGUAGES)
        self.kind = cache(self._kind)
        self.has_code_extension = cache(self._is_code)
        self._as_output = cache(lambda path: kind_of_output(path, self._versions))
        self.references = References(self._versions, mentions or Mentions(read_blob))
        self._code = CodeKinds(
            self._versions,
            self.references,
            run_directly,
            is_code=self.has_code_extension,
            is_output=lambda path: self._as_output(path) is not None,
        )
        self._data = DataKinds(self._versions, self.references, self._code, written)

    def is_source(self, path: str) -> bool:
        """Quicker than `kind` for data, since it need not find out who reads that."""
        return self.has_code_extension(path) and self.kind(path) is FileKind.SOURCE

    def is_product(self, path: str) -> bool:
        return self._code.is_product(path)

    def language(self, path: str) -> Language | None:
        """A script with no extension is in a language if any version of it says so."""
        found = (self._languages.of(path, tree[path]) for tree in self._versions.trees if path in tree)
        return next(filter(None, found), None) or self._languages.of(path, None)

    def is_measured(self, path: str) -> bool:
        language = self.language(path)
        return language is not None and language.is_measured

    @cached_property
    def possible_fixtures(self) -> set[str]:
        """Among them is every test file of any version that is data, or in a language that hides what it uses."""
        baseline, *later = self._versions.trees
        if self._of_baseline is None:
            paths = (path for tree in self._versions.trees for path in paths_where(tree, _may_be_data))
            return {path for path in paths if self.has_code_extension(path) or self.kind(path) is FileKind.TEST}
        now, *interim = later
        return self._of_baseline.possible_fixtures.union(self._written, delta_between(baseline, now), *interim)

    def _kind(self, path: str) -> FileKind:
        if self._of_baseline and self._is_untouched(path) and not self._of_baseline.has_code_extension(path):
            return self._of_baseline.kind(path)
        return self._as_output(path) or (self._code if self.has_code_extension(path) else self._data).kind(path)

    def _is_untouched(self, path: str) -> bool:
        baseline, now, *interim = self._versions.trees
        is_same = path in baseline and baseline[path] == now.get(path)
        return is_same and path not in self._written and not any(path in tree for tree in interim)

    def _is_code(self, path: str) -> bool:
        if path.endswith(self._extensions) or self._languages.of(path, None):
            return True
        if "." in posixpath.basename(path):
            return False
        # A shell script in a hidden folder is a tool's hook, as in `.husky`.
        is_hidden = "/." in f"/{path}"
        is_script = not is_hidden and self._versions.oldest_content(path).startswith(b"#!")
        return is_script or self.language(path) is not None


def _may_be_data(path: str) -> bool:
    language = language_of(path)
    return not (language and language.shows_every_use)
