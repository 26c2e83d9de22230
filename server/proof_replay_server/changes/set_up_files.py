"""Finds the variables and globals that are newly set for old tests, which can cure one as surely as a new value can."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator

from proof_replay_server.changes.code_of_tests import CodeReader
from proof_replay_server.changes.file_names import folders_above
from proof_replay_server.changes.selection import RUNNER_CONFIG
from proof_replay_server.changes.versions import manifest_in, table_in
from proof_replay_server.languages.registry import language_of
from proof_replay_server.model.assertions import GlobalSetting
from proof_replay_server.model.changes import ChangedExpectation
from proof_replay_server.model.layered import paths_where
from proof_replay_server.model.trees import new_versions

_BY_KEY = re.compile(
    r"""\b(?:setupFiles\w*|globalSetup|require|import|file|preload)["']?\s*[:=]\s*"""
    r"""(\[[^\]]*\]|(?:-\s+\S+\s*)+|[^\n]*)"""
)
_BY_FLAG = re.compile(r"""(?<![\w-])(?:-r|--(?:require|import|file|preload|setupFiles\w*))[\s=,"'\\]+([^\s"'\\]+)""")
_PATH = re.compile(r"[\w.@/-]*\w")

# A command's folder, and its words.
Command = tuple[str, tuple[str, ...]]


def newly_set_globals(
    before: CodeReader, now: CodeReader, commands: Iterable[Command], *, only_set_up: bool = False
) -> list[ChangedExpectation]:
    """`only_set_up` leaves out test files and their helpers."""
    changed = dict(new_versions(before.tree, now.tree))
    if not changed:
        return []
    folders = {folder for path in changed for folder in folders_above(path)}
    configs = [path for path in paths_where(now.tree, _is_config) if posixpath.dirname(path) in folders]
    old_set_up, set_up = (dict(_set_up_files(reader, configs)) for reader in (before, now))
    for folder, words in set(commands):
        named = _files_named(now, posixpath.join(folder, "package.json"), _BY_FLAG.findall(" ".join(words)))
        set_up |= {path: path for path in named if path in changed}

    def is_old_test(path: str) -> bool:
        """It reads the file, and after a branch switch thousands have changed."""
        return path in changed and path in before.tree and now.is_test_file(path)

    new_set_up = (path for path in set_up if path in changed or path not in old_set_up)
    files = dict.fromkeys([*(() if only_set_up else filter(is_old_test, changed)), *new_set_up])
    # What has only moved from one set-up file to another is not new.
    known = [own for path in old_set_up for own in _settings(before, path)]
    found = []
    for path in files:
        was_loaded = is_old_test(path) or set_up.get(path) == path
        earlier = [*known, *(_settings(before, path) if was_loaded else ())]
        for file, own in _reaching_old_tests(before, now, path):
            if not any(old.code == own.code for old in earlier):
                old = next((old.text for old in earlier if old.target == own.target), "")
                # A file that is only newly loaded has no edit of its own to point at.
                file, line = (file, own.line) if file in changed else (set_up[path], 1)
                found.append(ChangedExpectation(file=file, line=line, old=old, new=own.text))
    return list(dict.fromkeys(found))


def _is_config(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name == "package.json" or bool(RUNNER_CONFIG.fullmatch(name))


def _set_up_files(reader: CodeReader, configs: list[str]) -> Iterator[tuple[str, str]]:
    """Each with the config that names it. A config that is code runs before the tests too."""
    for config in configs:
        content = reader.content(config) or b""
        text = content.decode("utf-8-sig", errors="replace")
        if config.endswith("package.json"):
            manifest = manifest_in(content)
            scripts = [line for name, line in table_in(manifest, "scripts").items() if "test" in name]
            text = json.dumps([scripts, *(manifest.get(key) for key in ("jest", "mocha", "ava"))], indent=0)
        elif language_of(config) and not posixpath.basename(config).startswith("vite."):
            yield config, config
        yield from (
            (path, config) for path in _files_named(reader, config, _BY_KEY.findall(text) + _BY_FLAG.findall(text))
        )


def _files_named(reader: CodeReader, config: str, values: list[str]) -> Iterator[str]:
    for value in values:
        for word in _PATH.findall(value.replace("<rootDir>", ".")):
            if path := _resolve(reader, posixpath.join(posixpath.dirname(config), "config.js"), f"./{word}"):
                yield path


def _reaching_old_tests(before: CodeReader, now: CodeReader, path: str) -> Iterator[tuple[str, GlobalSetting]]:
    """Those of the file, and those that run as it loads a new file."""
    old, file = before.parsed(path), now.parsed(path)
    old_names = {test.name[:length] for test in (old.tests if old else ()) for length in range(len(test.name) + 1)}
    yield from ((path, own) for own in _settings(now, path) if not own.test or own.test in old_names)
    for specifier in file.imports() if file else ():
        target = _resolve(now, path, specifier)
        if target and target not in before.tree and (now.is_test_file(target) or not (file and file.tests)):
            yield from ((target, own) for own in _settings(now, target) if own.runs_on_load)


def _settings(reader: CodeReader, path: str) -> list[GlobalSetting]:
    file = reader.parsed(path)
    return file.global_settings() if file else []


def _resolve(reader: CodeReader, importer: str, specifier: str) -> str | None:
    language = language_of(importer)
    return language.resolve_import(importer, specifier, reader.tree) if language else None
