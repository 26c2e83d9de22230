"""A git repository for the scratch copy: the user's history, refs and index, and no way back to theirs."""

import os
import re
import shutil
import subprocess
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from proof_replay.errors import ProofReplayError
from proof_replay.roots import STATE_FOLDER
from proof_replay_hook.platforms import as_on_disk

# Inside a git hook some of these are set, and would point git at the user's real repository.
NAME_A_REPOSITORY = frozenset(
    {"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_CONFIG", "GIT_GRAFT_FILE"}
    | {"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_QUARANTINE_PATH"}
)
# Any other setting may name a program, or a path that leads back.
_KEPT_SETTINGS = re.compile(
    r"core\.(autocrlf|eol|filemode|ignorecase|abbrev|quotepath)|user\.(name|email)"
    r"|remote\..+\.(url|fetch)|branch\..+\.(remote|merge)"
)
_QUIET = ("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}", "-c", "core.safecrlf=false")
_MOST_OBJECT_BYTES = 256 * 1024 * 1024


def top_of_repository(folder: Path) -> Path | None:
    with suppress(ProofReplayError):
        top = Path(as_on_disk("/", _git(folder, "rev-parse", "--show-toplevel").removesuffix("\n")))
        return top if top.is_absolute() and folder.is_relative_to(top) else None
    return None


class TwinRepository:
    def __init__(self, original: Path, top: Path, workspace: Path, store: Path) -> None:
        """`top` is the twin of the checkout `original`, and holds `workspace`. `store` is a new folder outside it."""
        self._original, self._top, self._store = original, top, store
        self._below = workspace.relative_to(top)
        self._git_folder = top / ".git"
        store.mkdir()
        object_format = _git(original, "rev-parse", "--show-object-format").strip()
        _git(top, "init", "--quiet", "--template=", *(["--object-format=sha256"] if object_format == "sha256" else []))
        self._head = _git(original, "rev-parse", "--quiet", "--verify", "HEAD", may_fail=True).strip()
        self._copy_objects()
        self._copy_refs()
        self._copy_settings()
        self._tracked = self._copy_index()
        shutil.copytree(self._git_folder, store / "pristine")

    def reset(self, swapped: Collection[str]) -> None:
        """Undoes what the last trial did to it, and makes git take the swapped files for committed ones.

        Otherwise a test that wants a clean tree, or reads each tracked file, would fail on any old code.
        """
        if self._git_folder.is_dir() and not self._git_folder.is_symlink():
            shutil.rmtree(self._git_folder)
        self._git_folder.unlink(missing_ok=True)
        shutil.copytree(self._store / "pristine", self._git_folder)
        paths = (str(self._below / path) for path in swapped)
        # A file that git does not track today stays so.
        listed = _list(sorted(p for p in paths if p in self._tracked or not os.path.lexists(self._original / p)))
        if listed:
            self._stage(listed, self._git_folder / "index")
        if listed and self._head:
            self._replace_head(listed)
        self._refresh()

    def _stage(self, listed: str, index: Path) -> None:
        _git(self._top, "update-index", "--force-remove", "-z", "--stdin", given=listed, index=index)
        _git(self._top, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", given=listed, index=index)

    def _replace_head(self, listed: str) -> None:
        """A replacement keeps the commit's id, and with it the branch and the tags."""
        index = self._store / "index"
        _git(self._top, "read-tree", self._head, index=index)
        self._stage(listed, index)
        tree = _git(self._top, "write-tree", "--missing-ok", index=index).strip()
        rest = _git(self._top, "cat-file", "commit", self._head).partition("\n")[2]
        storing = ("hash-object", "-w", "--literally", "-t", "commit", "--stdin")
        self._write(f"refs/replace/{self._head}", _git(self._top, *storing, given=f"tree {tree}\n{rest}"))

    def _copy_objects(self) -> None:
        """A large store is borrowed. git adds and removes nothing there, but may renew an object's time."""
        source, own = self._path_of("objects"), self._store / "objects"
        counts = _git(self._original, "-c", "core.quotePath=false", "count-objects", "-v")
        stores = [str(source)]
        if 1024 * sum(map(int, re.findall(r"^size(?:-pack)?: (\d+)", counts, re.MULTILINE))) <= _MOST_OBJECT_BYTES:
            # git may repack meanwhile.
            with suppress(OSError):
                shutil.copytree(source, own, ignore=shutil.ignore_patterns("info"))
                stores = [str(own), *re.findall(r"^alternate: (.+)", counts, re.MULTILINE)]
        self._write("objects/info/alternates", "".join(f"{store}\n" for store in stores))

    def _copy_refs(self) -> None:
        listing = _git(self._original, "for-each-ref", "--format=%(objectname) %(refname) %(symref)")
        refs = [line.split(" ") for line in listing.split("\n")[:-1]]
        self._write("packed-refs", "".join(f"{commit} {name}\n" for commit, name, target in refs if not target))
        for _, name, target in refs:
            if target:
                self._write(name, f"ref: {target}\n")
        branch = _git(self._original, "symbolic-ref", "--quiet", "HEAD", may_fail=True)
        self._write("HEAD", f"ref: {branch}" if branch else f"{self._head}\n")

    def _copy_settings(self) -> None:
        for name in ("shallow", "info/attributes", "info/exclude"):
            source = self._path_of(name)
            text = os.fsdecode(source.read_bytes()) if source.is_file() else ""
            # The recordings of trials are written there.
            text += f"\n{STATE_FOLDER}/\n" if name == "info/exclude" else ""
            if text:
                self._write(name, text)
        for entry in _git(self._original, "config", "--local", "--includes", "-z", "--list").split("\0"):
            key, has_value, value = entry.partition("\n")
            if _KEPT_SETTINGS.fullmatch(key):
                _git(self._top, "config", "--add", key, value if has_value else "true")
                if key.endswith(".url"):
                    # A remote may be a repository of the user's, even this one.
                    _git(self._top, "config", f"{key.removesuffix('url')}pushurl", os.devnull)

    def _copy_index(self) -> set[str]:
        """Returns the tracked paths."""
        entries = _git(self._original, "ls-files", "-z", "--stage", "-t").split("\0")[:-1]
        _git(self._top, "update-index", "-z", "--index-info", given=_list(entry[2:] for entry in entries))
        tags = {entry.partition("\t")[2]: entry[0] for entry in entries}
        hidden = (path for path, tag in tags.items() if tag == "S" or (tag == "H" and self._is_left_out(path)))
        _git(self._top, "update-index", "--skip-worktree", "-z", "--stdin", given=_list(hidden))
        self._refresh()
        return set(tags)

    def _is_left_out(self, path: str) -> bool:
        """The copy lacks the file, or has a link that leads elsewhere. git must not take that for a change."""
        twin = f"{self._top}/{path}"
        return os.path.islink(twin) or (not os.path.exists(twin) and os.path.lexists(self._original / path))

    def _refresh(self) -> None:
        _git(self._top, "update-index", "-q", "--unmerged", "--refresh", may_fail=True)

    def _path_of(self, name: str) -> Path:
        """In a linked worktree, most of these are in the main one."""
        return self._original / _git(self._original, "rev-parse", "--git-path", name).removesuffix("\n")

    def _write(self, name: str, text: str) -> None:
        path = self._git_folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(os.fsencode(text))


def _list(paths: Iterable[str]) -> str:
    return "".join(f"{path}\0" for path in paths)


def _git(folder: Path, *arguments: str, given: str = "", index: Path | None = None, may_fail: bool = False) -> str:
    environment = {name: value for name, value in os.environ.items() if name not in NAME_A_REPOSITORY}
    # The refs are written as files, and the hash is the original's, whatever the user's defaults are.
    environment |= {"GIT_DEFAULT_REF_FORMAT": "files", "GIT_DEFAULT_HASH": "sha1"}
    environment |= {"GIT_INDEX_FILE": str(index)} if index else {}
    command = ["git", "-C", str(folder), *_QUIET, *arguments]
    try:
        done = subprocess.run(command, input=os.fsencode(given), capture_output=True, env=environment)
    except OSError as error:
        raise ProofReplayError(f"cannot run git: {error}", "challenge-failed") from error
    if done.returncode and not may_fail:
        cause = done.stderr.decode(errors="replace").strip()[-300:]
        message = f"cannot give the copy a repository: check yours with `git fsck`. `git {arguments[0]}` said: {cause}"
        raise ProofReplayError(message, "challenge-failed")
    return os.fsdecode(done.stdout)
