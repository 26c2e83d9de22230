"""The little that is asked of git. Outside a repository, or without git, every answer is empty."""

import io
import os
import subprocess
from pathlib import Path


def tracked_but_ignored(root: Path, also_ignoring: tuple[str, ...]) -> list[str]:
    patterns = [f"--exclude={name}/" for name in also_ignoring]
    return _ask(root, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard", *patterns).split("\0")[:-1]


def outer_ignore_files(root: Path) -> list[tuple[str, Path]]:
    """Ignore files above the root's own, weakest first, each with the root's path as that file sees it."""
    answer = _ask(root, "rev-parse", "--show-prefix", "--git-path", "info/exclude").splitlines()
    if len(answer) != 2:
        return []
    prefix, repository_exclude = answer
    config_home = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"))
    user_exclude = _ask(root, "config", "--path", "core.excludesFile").strip() or config_home / "git" / "ignore"
    above = reversed(root.parents[: prefix.count("/")])
    return [
        (prefix, root / user_exclude),
        (prefix, root / repository_exclude),
        *((f"{root.relative_to(folder)}/", folder / ".gitignore") for folder in above),
    ]


def uncommitted(root: Path) -> set[str]:
    changed = _ask(root, "diff-index", "-z", "--cached", "--name-only", "--relative", "HEAD")
    return set((changed + _ask(root, "ls-files", "-z", "--modified", "--others", "--exclude-standard")).split("\0"))


def is_linked_worktree(folder: str) -> bool:
    """A submodule has a `.git` file too, but that points into `modules/`."""
    marker = Path(folder, ".git")
    try:
        return marker.is_file() and marker.read_bytes().rstrip().split(b"/")[-2:-1] == [b"worktrees"]
    except OSError:
        return False


def worktree_holding(folder: str, root: Path) -> Path | None:
    """The linked worktree that a folder is in, unless that is the root's own."""
    real = Path(os.path.realpath(folder))
    for candidate in (real, *real.parents):
        if candidate == root or candidate in root.parents or (candidate / ".git").is_dir():
            return None
        if is_linked_worktree(str(candidate)):
            return candidate
    return None


def merge_base(root: Path, ref: str) -> str:
    return _ask(root, "merge-base", "--end-of-options", ref, "HEAD").strip()


def is_shallow(root: Path) -> bool:
    return _ask(root, "rev-parse", "--is-shallow-repository").strip() == "true"


def files_of(root: Path, commit: str) -> dict[str, tuple[str, str]]:
    """The mode and the object of each path below the root."""
    entries = (entry.partition("\t") for entry in _ask(root, "ls-tree", "-r", "-z", commit).split("\0")[:-1])
    return {path: (words.split()[0], words.split()[2]) for words, _, path in entries}


def contents_of(root: Path, objects: list[str]) -> list[bytes]:
    answer = io.BytesIO(_answer(root, "cat-file", "--batch=%(objectsize)", given="\n".join(objects).encode()))
    contents = []
    while (size := answer.readline().strip()).isdigit():
        contents.append(answer.read(int(size) + 1)[:-1])
    return contents


def _ask(root: Path, *arguments: str) -> str:
    return _answer(root, *arguments).decode(errors="replace")


def _answer(root: Path, *arguments: str, given: bytes = b"") -> bytes:
    # The monitor setting names a program, and the daemon runs none of the user's.
    command = ["git", "-C", str(root), "-c", "core.fsmonitor=false", *arguments]
    # Under a git hook these variables point at whichever repository ran it.
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_INDEX_FILE")}
    try:
        done = subprocess.run(command, capture_output=True, input=given, env=environment, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return b""
    return done.stdout if done.returncode == 0 else b""
