"""Which files belong to the tree. The rules are a plain value, so that a run can freeze them."""

import os
import posixpath
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec import Struct
from pathspec import GitIgnoreSpec, Pattern

from proof_replay_server.model.config import DEFAULT_EXCLUDE
from proof_replay_server.workspace import git

# Output folders only beside a package.json or at the root: `src/build/` is source.
_OUTPUT_FOLDERS = ("dist", "build", "coverage")
# A folder of this name holds hand-written scripts as often as output. If git tracks it, it counts.
_OUTPUT_UNLESS_TRACKED = ("build",)
_TOOL_FOLDERS = (
    ".nyc_output",
    ".venv",
    "__pycache__",
    ".pytest_cache",
    ".idea",
    ".hg",
    ".svn",
    ".jj",
    ".claude/worktrees",
)
_LITTER = re.compile(r"(^\.DS_Store|^\.eslintcache|^\.git|^\.#.*|^#.*#|^\..*\.sw[a-p]|~|\.tsbuildinfo)$")


class IgnoreRules(Struct, frozen=True):
    excluded_names: tuple[str, ...]
    excluded_folders: tuple[str, ...] = ()
    # (the root's path as the file sees it, the file's text), weakest first.
    outer: tuple[tuple[str, str], ...] = ()
    # (folder, the text of its .gitignore).
    nested: tuple[tuple[str, str], ...] = ()
    # Files that git tracks although a rule ignores them.
    tracked: tuple[str, ...] = ()


class IgnoreMatcher:
    def __init__(self, rules: IgnoreRules) -> None:
        self.rules = rules
        self._names = set(rules.excluded_names)
        self._folders = set(rules.excluded_folders)
        self._outer = [(prefix, _compile(text)) for prefix, text in rules.outer]
        self._nested = {folder: _compile(text) for folder, text in rules.nested}
        self._tracked = set(rules.tracked)
        self._tracked_folders = {str(folder) for path in rules.tracked for folder in Path(path).parents}
        self._by_pattern = lru_cache(maxsize=50_000)(self._matches_pattern)
        self.ignores_file = lru_cache(maxsize=200_000)(self._ignores_file)

    def ignores_folder(self, folder: str) -> bool:
        return self._is_excluded(folder) or (folder not in self._tracked_folders and self._by_pattern(f"{folder}/"))

    def _ignores_file(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        if self._is_excluded(folder) or _LITTER.search(name):
            return True
        return path not in self._tracked and self._by_pattern(path)

    def _is_excluded(self, folder: str) -> bool:
        while folder:
            if folder in self._folders or folder in self._names or posixpath.basename(folder) in self._names:
                return True
            folder = posixpath.dirname(folder)
        return False

    def _matches_pattern(self, path: str) -> bool:
        folder = posixpath.dirname(path.rstrip("/"))
        if folder and self._by_pattern(f"{folder}/"):
            return True
        while True:
            spec = self._nested.get(folder)
            verdict = spec.check_file(path[len(folder) :].lstrip("/")).include if spec else None
            if verdict is not None:
                return verdict
            if not folder:
                break
            folder = posixpath.dirname(folder)
        verdicts = (spec.check_file(prefix + path).include for prefix, spec in reversed(self._outer))
        return next((verdict for verdict in verdicts if verdict is not None), False)


class _Discovery(IgnoreMatcher):
    """A matcher that learns the nested rules as it walks down."""

    def walk(self, root: Path) -> IgnoreRules:
        nested = []
        for directory, folders, files in os.walk(root):
            here = directory.removeprefix(str(root)).lstrip("/")
            if ".gitignore" in files:
                nested.append((here, _read(Path(directory, ".gitignore"))))
                self._nested[here] = _compile(nested[-1][1])
            if not here or "package.json" in files:
                outputs = {name: posixpath.join(here, name) for name in _OUTPUT_FOLDERS}
                self._folders.update(
                    path
                    for name, path in outputs.items()
                    if name not in _OUTPUT_UNLESS_TRACKED or path not in self._tracked_folders
                )
            folders[:] = sorted(
                name for name in folders if name.isprintable() and not self.ignores_folder(posixpath.join(here, name))
            )
        rules = self.rules
        return IgnoreRules(
            rules.excluded_names, tuple(sorted(self._folders)), rules.outer, tuple(nested), rules.tracked
        )


def read_rules(root: Path, exclude: tuple[str, ...]) -> IgnoreRules:
    names = {*DEFAULT_EXCLUDE, *_TOOL_FOLDERS, *(name.strip("/") for name in exclude)} - {*_OUTPUT_FOLDERS}
    outer = tuple((prefix, _read(path)) for prefix, path in git.outer_ignore_files(root))
    # A workspace inside an ignored folder of a larger repository is not that repository's to hide.
    if any(prefix and _compile(text).match_file(prefix) for prefix, text in outer):
        outer = ()
    tracked = tuple(git.tracked_but_ignored(root, _OUTPUT_UNLESS_TRACKED))
    return _Discovery(IgnoreRules(tuple(sorted(names)), outer=outer, tracked=tracked)).walk(root)


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""


def _compile(text: str) -> GitIgnoreSpec:
    patterns: list[Pattern] = []
    for line in text.splitlines():
        # git passes over a line that is no pattern.
        with suppress(ValueError, re.error):
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)  # type: ignore[arg-type]
