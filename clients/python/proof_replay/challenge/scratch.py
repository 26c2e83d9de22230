"""A copy of the workspace to run tests in. Nothing here writes to the workspace."""

import fcntl
import hashlib
import os
import posixpath
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from proof_replay.challenge.dependencies import link_dependencies
from proof_replay.challenge.repository import TwinRepository, top_of_repository
from proof_replay.errors import ProofReplayError
from proof_replay.roots import STATE_FOLDER
from proof_replay_hook.platforms import real_path

# Caches, other checkouts and other languages' environments.
_NEVER_COPIED = frozenset(
    {".git", ".hg", ".jj", STATE_FOLDER, ".cache", ".next", ".turbo", ".nx", ".venv", "__pycache__", ".worktrees"}
    | {".nyc_output", "test-results", "playwright-report", ".claude", ".idea"}
)
_MOST_IGNORED_BYTES = 256 * 1024 * 1024


@contextmanager
def scratch_copy(root: Path, files: Mapping[str, str]) -> Iterator["ScratchCopy"]:
    """A workspace's copy always has the same path, so runners reuse their caches and a crash's remains get removed."""
    name = f"proof-replay-copy-{os.getuid()}-{hashlib.sha256(os.fsencode(root)).hexdigest()[:12]}"
    folder = Path(real_path(tempfile.gettempdir())) / name
    if folder.is_relative_to(root):
        raise ProofReplayError("TMPDIR is inside the workspace: point it elsewhere", "bad-input")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise ProofReplayError(f"{folder} is not a private folder of yours: remove it", "storage-failed")
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(folder / "files", ignore_errors=True)
        try:
            yield ScratchCopy(root, folder / "files", files)
        finally:
            shutil.rmtree(folder / "files", ignore_errors=True)


class ScratchCopy:
    def __init__(self, original: Path, folder: Path, files: Mapping[str, str]) -> None:
        self._original = original
        self._files = files
        # Hoisted dependencies and shared configs may lie above the workspace.
        above = [parent for parent in original.parents[:-1] if (parent / "node_modules").is_dir()]
        self._top_of_dependencies = above[-1] if above else original
        checkout = top_of_repository(original)
        self._top = min(self._top_of_dependencies, checkout or original, key=lambda path: len(path.parts))
        self.folder = folder
        self._twin_top = folder / self._top.name
        self.root = self._twin(original)
        self.left_out: list[str] = []
        self._signatures: dict[str, tuple[int, int, int] | None] = {}
        self._overlay: set[str] = set()
        self._written: Mapping[str, bytes] = {}
        self.root.mkdir(parents=True)
        self._copy_surroundings()
        # Paths are joined as text wherever each file is gone through, since `pathlib` costs more than a stat.
        self._folders = _folders_of(files)
        for inner in sorted(self._folders):
            os.makedirs(f"{self.root}/{inner}", exist_ok=True)
        for path in files:
            self._copy_file(path, keep_time=True)
        self._copy_ignored()
        store = folder / f"{self._top.name}.repository"
        self._repository = checkout and TwinRepository(checkout, self._twin(checkout), self.root, store)

    def prepare(self, written: Mapping[str, bytes], removed: Iterable[str]) -> None:
        """Resets the copy to the workspace's current files, and then writes and removes the given ones."""
        overlay = {*written, *removed}
        for path in self._overlay | overlay:
            self._clear(path)
        for path in self._touched(overlay):
            self._clear(path)
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            self._copy_file(path, keep_time=False)
        for path, content in written.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(content)
            if (self._original / path).is_file():
                shutil.copymode(self._original / path, self.root / path)
        self._overlay, self._written = overlay, dict(written)
        if self._repository:
            self._repository.reset(overlay)

    def rewritten(self) -> list[str]:
        """The files that hold something else than `prepare` left in them."""
        expected = {path: hashlib.sha256(content).hexdigest() for path, content in self._written.items()}
        expected |= {path: self._files[path] for path in self._touched(self._overlay)}
        return sorted(path for path, digest in expected.items() if _hash_of(self.root / path) != digest)

    @property
    def folder_of_both(self) -> str:
        """The innermost that holds the copy and the dependencies that it links to."""
        return os.path.commonpath([self.root, self._top_of_dependencies])

    def translated(self, text: str) -> str:
        """The text, with the workspace's path replaced by the copy's."""
        return str(self.root) if text == str(self._original) else text.replace(f"{self._original}/", f"{self.root}/")

    def _twin(self, path: Path) -> Path:
        return self._twin_top / path.relative_to(self._top)

    def _target_of(self, link: Path) -> Path:
        target = Path(real_path(link))
        is_own = target.is_relative_to(self._original)
        if is_own and "node_modules" in target.relative_to(self._original).parts[:-1] and link.parent.name != ".bin":
            return target
        return self._twin(target) if is_own else target

    def _clear(self, path: str) -> None:
        twin = self.root / path
        # A folder of the baseline may have become a link since. Following it could delete a file outside the copy.
        if not Path(os.path.realpath(twin.parent)).is_relative_to(self.root):
            raise ProofReplayError(f"{path} lies behind a link that leads out of the copy", "bad-input")
        shutil.rmtree(twin) if twin.is_dir() and not twin.is_symlink() else twin.unlink(missing_ok=True)

    def _touched(self, except_for: set[str]) -> list[str]:
        root, known = str(self.root), self._signatures.items()
        return [path for path, own in known if path not in except_for and _signature(f"{root}/{path}") != own]

    def _copy_file(self, path: str, *, keep_time: bool) -> None:
        """A file that is put back gets a new time, so that an incremental build sees it."""
        source, twin = f"{self._original}/{path}", f"{self.root}/{path}"
        if os.path.islink(source):
            os.symlink(self._target_of(Path(source)), twin)
        elif not os.path.exists(source) or (
            os.access(source, os.R_OK) and _copy(source, twin, keep_time) != self._files[path]
        ):
            raise ProofReplayError(f"{path} changed during the challenge: run it again", "challenge-failed")
        self._signatures[path] = _signature(twin)

    def _copy_surroundings(self) -> None:
        for parent in (parent for parent in self._original.parents if parent.is_relative_to(self._top_of_dependencies)):
            for path in parent.iterdir():
                if path.name == "node_modules" and path.is_dir():
                    link_dependencies(path, self._twin(path), self._target_of)
                elif path.suffix in (".json", ".js", ".cjs", ".mjs", ".ts", ".yaml") and path.is_file():
                    shutil.copy2(path, self._twin(path))

    def _copy_ignored(self) -> None:
        """Tests may need build output, generated code or a `.env`. Past a size limit, the largest are left out."""
        listed = (
            posixpath.join(folder, name) for folder in self._folders for name in os.listdir(self._original / folder)
        )
        ignored = (self._original / path for path in listed if path not in self._folders and path not in self._files)
        entries = [(entry, list(self._walk(entry))) for entry in ignored]
        sizes = {entry: sum(path.lstat().st_size for path in paths) for entry, paths in entries}
        room = _MOST_IGNORED_BYTES
        for entry, paths in sorted(entries, key=lambda pair: sizes[pair[0]]):
            room -= sizes[entry]
            if room < 0:
                self.left_out.append(str(entry.relative_to(self._original)))
            for path in paths if room >= 0 else ():
                self._copy_entry(path)

    def _walk(self, path: Path) -> Iterator[Path]:
        if path.name not in _NEVER_COPIED and (path.is_symlink() or os.access(path, os.R_OK)):
            yield path
            if path.is_dir() and not path.is_symlink() and path.name != "node_modules":
                is_checkout = (path / ".git").exists()
                yield from (inner for child in path.iterdir() if not is_checkout for inner in self._walk(child))

    def _copy_entry(self, path: Path) -> None:
        twin = self._twin(path)
        if path.name == "node_modules" and path.is_dir():
            link_dependencies(path, twin, self._target_of)
        elif path.is_symlink():
            twin.symlink_to(self._target_of(path))
        elif path.is_dir():
            twin.mkdir()
        elif path.is_file():
            shutil.copy2(path, twin)


def _folders_of(paths: Iterable[str]) -> set[str]:
    """With the root, as an empty path."""
    folders = {""}
    for path in paths:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    return folders


def _copy(source: str, twin: str, keep_time: bool) -> str:
    """Copies a file, and returns the hash of the copy."""
    (shutil.copy2 if keep_time else shutil.copy)(source, twin)
    with open(twin, "rb", buffering=0) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _hash_of(path: Path) -> str | None:
    if not path.is_file() or not os.access(path, os.R_OK):
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _signature(path: str) -> tuple[int, int, int] | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns
