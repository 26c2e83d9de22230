"""What stands behind a command line: package scripts, and the files that it names."""

import json
import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress

from proof_replay_server.model.trees import ReadBlob, Tree, manifests_in

_WORD = re.compile(r"""[^\s'";&|()<>=]+""")
_SCRIPT_RUNNERS = frozenset({"npm", "pnpm", "yarn", "bun", "turbo", "lerna", "nx", "run-s", "run-p", "npm-run-all"})
_NPM_ALIASES = {"t": "test", "tst": "test"}


def scripts_behind(argv: tuple[str, ...], cwd: str, tree: Tree, read_blob: ReadBlob) -> list[str]:
    """Any package's script that a word of the command could name counts, since workspaces fan commands out."""
    words = _words(argv)
    runners = {posixpath.basename(word) for word in words}
    found = []
    if "make" in runners:
        makefile = tree.get(posixpath.join(cwd, "Makefile"))
        found.append(((makefile and read_blob(makefile)) or b"").decode(errors="replace"))
    if not (runners & _SCRIPT_RUNNERS or "--run" in words):
        return found
    manifests = sorted(manifests_in(tree))
    scripts = [scripts_in(read_blob(tree[path])) for path in manifests]
    pending = [_NPM_ALIASES.get(word, word) for word in words]
    seen = set()
    for word in pending:
        if word not in seen:
            seen.add(word)
            lines = [own[name] for own in scripts for name in (f"pre{word}", word, f"post{word}") if name in own]
            found += lines
            pending += _words(lines)
    return found


def named_files(lines: Iterable[str], cwd: str, tree: Tree) -> list[str]:
    lines = list(lines)
    paths = (posixpath.normpath(posixpath.join(cwd, word)) for word in (*lines, *_words(lines)))
    return [path for path in dict.fromkeys(paths) if path in tree]


def _words(lines: Iterable[str]) -> list[str]:
    return [word for line in lines for word in _WORD.findall(line)]


def scripts_in(manifest: bytes | None) -> dict[str, str]:
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {name: str(line) for name, line in json.loads(manifest or b"{}")["scripts"].items()}
    return {}


def package_of(folder: str, tree: Tree) -> str:
    """The nearest folder with a package.json, from `folder` upward. Else the root."""
    while folder.strip("/.") and f"{folder}/package.json" not in tree:
        folder = posixpath.dirname(folder)
    return folder if folder.strip("/.") else ""
