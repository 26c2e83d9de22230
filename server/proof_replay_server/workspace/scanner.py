"""Reads the tree from disk, hashing only the files that moved."""

import hashlib
import os
import posixpath
import stat
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from functools import cache
from itertools import accumulate, islice
from pathlib import Path
from typing import NamedTuple

from proof_replay_hook import platforms
from proof_replay_server.languages.registry import language_of
from proof_replay_server.model.errors import BadInput
from proof_replay_server.model.limits import MAX_FILE_BYTES, MAX_FILES, MIB
from proof_replay_server.model.trees import FileState, Snapshot, Tree, content_hash
from proof_replay_server.workspace.git import is_linked_worktree
from proof_replay_server.workspace.ignore import IgnoreMatcher

_SECOND_NS = 1_000_000_000
_BLOB_BATCH_BYTES = 8 * MIB

StoreBlobs = Callable[[Mapping[str, bytes]], None]


class _Known(NamedTuple):
    signature: tuple[int, ...]
    state: FileState
    settled: bool


class Scanner:
    def __init__(self, root: Path, store_blobs: StoreBlobs) -> None:
        self._root = str(root)
        self._store_blobs = store_blobs
        self._known: dict[str, _Known] = {}
        # What each running scan has read, until that is stored and can join `_known`.
        self._being_read: dict[int, dict[str, _Known]] = {}
        self._has_read_all = False
        self._first_scan_lock = threading.Lock()
        # Path -> why what it holds is left out of the index.
        self.left_out: dict[str, str] = {}

    def scan(self, matcher: IgnoreMatcher, under: str = "") -> Snapshot:
        """The files at or below `under`. The content of each text file is stored before this returns."""
        return self.scan_each(matcher, [under])

    def scan_each(self, matcher: IgnoreMatcher, paths: Iterable[str]) -> Snapshot:
        """As `scan`, for several paths at once."""
        is_walked = cache(self._is_walked)
        under = [path for path in paths if not path or (_is_unicode(path) and is_walked(posixpath.dirname(path)))]
        under = platforms.only_as_listed(self._root, under)
        read: dict[str, _Known] = {}
        self._being_read[id(read)] = read
        try:
            # Scans run side by side. But the first reads every file, so others wait for it rather than do the same.
            with nullcontext() if "" not in under or self._has_read_all else self._first_scan_lock:
                return self._scan(matcher, under, read)
        finally:
            del self._being_read[id(read)]

    def known_hashes(self) -> set[str]:
        """Contents that a later scan would take to be stored already."""
        tables = [*(read.copy() for read in self._being_read.copy().values()), self._known.copy()]
        return {known.state.hash for table in tables for known in table.values()}

    def last_seen(self, path: str) -> Tree:
        """This one file as a scan last read it, without a look at the disk."""
        known = self._known.get(path)
        return {path: known.state.hash} if known else {}

    def why_unread(self, path: str) -> str:
        return f"{path} is skipped: {self.left_out.get(path, 'its content was not kept')}"

    def _is_walked(self, folder: str) -> bool:
        """A walk from the root would enter it. A link on the way may lead anywhere."""
        absolute = os.path.join(self._root, folder).rstrip("/")
        if os.path.realpath(absolute) != absolute or os.path.commonpath([self._root, absolute]) != self._root:
            return False
        inside = (f"{self._root}/{own}" for own in accumulate(folder.split("/"), posixpath.join) if own)
        return not any(map(is_linked_worktree, inside))

    def _scan(self, matcher: IgnoreMatcher, under: list[str], read: dict[str, _Known]) -> Snapshot:
        if not self._has_read_all:
            # Counted first, so that a home folder is refused before any of it is stored.
            _refuse_past_limit(sum(1 for _ in islice(self._walk(matcher, under), MAX_FILES + 1)))
        snapshot: dict[str, FileState] = {}
        contents: dict[str, bytes] = {}
        pending_bytes = 0
        for path, status in self._walk(matcher, under):
            signature = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
            known = self._known.get(path)
            if known is None or known.signature != signature or not known.settled:
                _refuse_past_limit(len(snapshot) + 1)
                settled = _is_settled(status)
                digest, content = _read(os.path.join(self._root, path), status)
                self._note_if_left_out(path, status, content)
                known = read[path] = _Known(signature, FileState(digest, status.st_ctime_ns), settled)
                if content is not None:
                    contents[digest] = content
                    pending_bytes += len(content)
            snapshot[path] = known.state
            if pending_bytes > _BLOB_BATCH_BYTES:
                self._store_blobs(contents)
                contents, pending_bytes = {}, 0
        if contents:
            self._store_blobs(contents)
        _refuse_past_limit(len(snapshot))
        # They count as known only once they are stored, so that a failure makes the next scan read them again.
        self._known.update(read)
        if "" in under and len(self._known) > 2 * len(snapshot):
            self._known = {path: known for path, known in self._known.copy().items() if path in snapshot}
        self._has_read_all |= "" in under
        return snapshot

    def _note_if_left_out(self, path: str, status: os.stat_result, content: bytes | None) -> None:
        self.left_out.pop(path, None)
        if stat.S_ISLNK(status.st_mode) and (language_of(path) or not os.path.isfile(f"{self._root}/{path}")):
            self.left_out[path] = "it is a link, and links are not followed"
        elif content is None and language_of(path):
            is_large = status.st_size > MAX_FILE_BYTES
            self.left_out[path] = f"it is over {MAX_FILE_BYTES // MIB} MiB" if is_large else "it cannot be read"

    def _walk(self, matcher: IgnoreMatcher, under: list[str]) -> Iterator[tuple[str, os.stat_result]]:
        pending = list(under)
        while pending:
            path = pending.pop()
            try:
                status = os.lstat(f"{self._root}/{path}")
                if not stat.S_ISDIR(status.st_mode):
                    if _is_content(path, status) and not matcher.ignores_file(path):
                        yield path, status
                elif not path or not matcher.ignores_folder(path):
                    prefix, names = f"{path}/" if path else "", os.listdir(f"{self._root}/{path}")
                    self.left_out.pop(path, None)
                    if not (path and ".git" in names and is_linked_worktree(f"{self._root}/{path}")):
                        pending += (prefix + name for name in names if _is_unicode(name))
            except PermissionError:
                self.left_out[path] = "it cannot be read"
            except OSError:
                # Gone since it was listed.
                continue


def _refuse_past_limit(files: int) -> None:
    if files > MAX_FILES:
        raise BadInput(f"the workspace has over {MAX_FILES:,} files: ignore some, or choose a smaller --root")


def _is_content(path: str, status: os.stat_result) -> bool:
    # An agent's sandbox puts empty dotfiles in the root for as long as a command runs.
    is_placeholder = status.st_size == 0 and path.startswith(".")
    return stat.S_ISLNK(status.st_mode) or (stat.S_ISREG(status.st_mode) and not is_placeholder)


def _is_unicode(name: str) -> bool:
    return name.isascii() or not any("\udc80" <= character <= "\udcff" for character in name)


def _is_settled(status: os.stat_result) -> bool:
    """A write in the same clock tick as this read would leave the signature as it is."""
    tick = 2 * _SECOND_NS if status.st_ctime_ns % _SECOND_NS == 0 else _SECOND_NS // 20
    return time.time_ns() - status.st_ctime_ns > tick


def _read(path: str, status: os.stat_result) -> tuple[str, bytes | None]:
    """A file's hash, and its content if that is to be kept."""
    try:
        if stat.S_ISLNK(status.st_mode):
            return link_hash(os.fsencode(os.readlink(path))), None
        with open(path, "rb") as file:
            if status.st_size > MAX_FILE_BYTES:
                return hashlib.file_digest(file, "sha256").hexdigest(), None
            content = file.read()
    except OSError:
        return content_hash(f"\0unreadable {status.st_ctime_ns}".encode()), None
    return content_hash(content), content if is_kept(path, content) else None


def link_hash(target: bytes) -> str:
    return content_hash(b"\0link " + target)


def is_kept(path: str, content: bytes) -> bool:
    name = posixpath.basename(path)
    # Source may hold a NUL in a string literal.
    is_text = b"\0" not in content or language_of(path, content) is not None
    return is_text and len(content) <= MAX_FILE_BYTES and not name.startswith(".env")
