"""Which files belong to the tree. The rules are a plain value, so that a run can freeze them."""

import os
import posixpath
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace
from pathspec import GitIgnoreSpec, Pattern

from proof_replay_server.model.config import DEFAULT_EXCLUDE
from proof_replay_server.workspace import git
from proof_replay_server.workspace.tracked import tracked_under

# Output folders only beside a package.json or at the root: `src/build/` is source.
_OUTPUT_FOLDERS = ("dist", "build", "coverage")
# Playwright may write these anywhere, but among the source they are a feature's name.
_REPORT_FOLDERS = ("test-results", "playwright-report")
_SOURCE_FOLDERS = frozenset({"src", "lib", "app", "pages", "routes", "components"})
# Ignored whatever git tracks in them.
_PRIVATE_FOLDERS = (".git", ".proof-replay", ".hg", ".svn", ".jj", ".worktrees", ".claude/worktrees")
_TOOL_FOLDERS = (".nyc_output", ".venv", "__pycache__", ".pytest_cache", ".idea")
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
    # Files that count although a name or a folder above excludes them, since git tracks them.
    kept: tuple[str, ...] = ()
    # Folders whose new files count too, although their name is excluded.
    open_folders: tuple[str, ...] = ()
    # Names that are excluded only outside folders of source.
    report_names: tuple[str, ...] = ()


class IgnoreMatcher:
    def __init__(self, rules: IgnoreRules) -> None:
        self.rules = rules
        self._names = set(rules.excluded_names)
        self._folders = set(rules.excluded_folders)
        self._outer = [(prefix, _compile(text)) for prefix, text in rules.outer]
        self._nested = {folder: _compile(text) for folder, text in rules.nested}
        self._tracked = set(rules.tracked)
        self._tracked_folders = _folders_of(rules.tracked)
        self._kept = set(rules.kept)
        self._kept_folders = _folders_of(rules.kept)
        self._open = set(rules.open_folders)
        self._by_pattern = lru_cache(maxsize=50_000)(self._matches_pattern)
        self._has_excluded_files = lru_cache(maxsize=50_000)(self._is_excluded)
        self.ignores_file = lru_cache(maxsize=200_000)(self._ignores_file)

    def ignores_folder(self, folder: str) -> bool:
        if folder in self._kept_folders:
            return False
        return self._is_excluded(folder) or (folder not in self._tracked_folders and self._by_pattern(f"{folder}/"))

    def _ignores_file(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        if (path not in self._kept and self._has_excluded_files(folder)) or _LITTER.search(name):
            return True
        return path not in self._tracked and self._by_pattern(path)

    def _is_excluded(self, folder: str) -> bool:
        while folder:
            parent, name = posixpath.split(folder)
            is_report = name in self.rules.report_names and _SOURCE_FOLDERS.isdisjoint(parent.split("/"))
            is_named = is_report or folder in self._folders or folder in self._names or name in self._names
            if is_named and folder not in self._open:
                return True
            folder = parent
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
                self._folders.update(posixpath.join(here, name) for name in _OUTPUT_FOLDERS)
            folders[:] = sorted(
                name for name in folders if name.isprintable() and not self.ignores_folder(posixpath.join(here, name))
            )
        return replace(self.rules, excluded_folders=tuple(sorted(self._folders)), nested=tuple(nested))


def read_rules(root: Path, exclude: tuple[str, ...]) -> IgnoreRules:
    # `init` used to write the defaults into the config, so only another spelling is the user's own wish.
    firm = {*_PRIVATE_FOLDERS, *(name.strip("/") for name in exclude if name not in DEFAULT_EXCLUDE)}
    by_default = {*DEFAULT_EXCLUDE, *_TOOL_FOLDERS} - firm
    outer = tuple((prefix, _read(path)) for prefix, path in git.outer_ignore_files(root))
    # A workspace inside an ignored folder of a larger repository is not that repository's to hide.
    if any(prefix and _compile(text).match_file(prefix) for prefix, text in outer):
        outer = ()
    is_firmly_ignored = IgnoreMatcher(IgnoreRules(tuple(firm))).ignores_file
    tracked = [path for path in git.tracked_but_ignored(root, tuple(sorted(by_default))) if not is_firmly_ignored(path)]
    found = tracked_under(tracked, by_default, may_grow={*_OUTPUT_FOLDERS, *_REPORT_FOLDERS})
    rules = IgnoreRules(
        tuple(sorted(firm | by_default - {*_OUTPUT_FOLDERS, *_REPORT_FOLDERS})),
        outer=outer,
        tracked=found.files,
        kept=found.kept,
        open_folders=found.open_folders,
        report_names=_REPORT_FOLDERS,
    )
    return _Discovery(rules).walk(root)


def _folders_of(paths: tuple[str, ...]) -> set[str]:
    folders: set[str] = set()
    for path in paths:
        while (path := posixpath.dirname(path)) and path not in folders:
            folders.add(path)
    return folders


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
