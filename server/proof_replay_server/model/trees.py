"""Trees of files, known by content."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from hashlib import sha256
from typing import NamedTuple

from proof_replay_server.model.layered import Foundation, Layered, layered, paths_where
from proof_replay_server.model.layered import apply_delta as apply_delta
from proof_replay_server.model.layered import delta_between as delta_between

# Path (relative to the root, with forward slashes) -> content hash.
Tree = Mapping[str, str]
# How a tree differs from a run's baseline. None marks a deleted file.
Delta = dict[str, str | None]
# Content hash -> content, or None where it was not kept (binary, too large, secret).
ReadBlob = Callable[[str], bytes | None]

# Stands for a hash where a file moved under a test run and its content at the time is not known.
UNKNOWN_CONTENT = "unknown"


class FileState(NamedTuple):
    hash: str
    # The inode's change time. Unlike mtime, it cannot be set back.
    changed_ns: int


Snapshot = Mapping[str, FileState]


class FileKind(StrEnum):
    SOURCE = "source"
    TEST = "test"
    DOCS = "docs"
    OTHER = "other"
    GENERATED = "generated"


def content_hash(content: bytes) -> str:
    return sha256(content).hexdigest()


def tree_of(snapshot: Snapshot) -> Tree:
    own = layered(snapshot)
    hashes = Layered(own.foundation.derived(_hashes), {})
    return apply_delta(hashes, {path: state and state.hash for path, state in own.layer.items()})


def changed_since(snapshot: Snapshot, time_ns: int) -> dict[str, FileState]:
    own = layered(snapshot)
    paths = own.layer if own.foundation.derived(_last_change_ns) < time_ns else own
    return {path: state for path in paths if (state := own.get(path)) and state.changed_ns >= time_ns}


def new_versions(baseline: Tree, tree: Tree) -> list[tuple[str, str]]:
    """The paths and hashes that only `tree` has. It may be a small part of a tree."""
    entries = delta_between(baseline, tree) if isinstance(tree, Layered) else tree
    return [(path, digest) for path, digest in entries.items() if digest and baseline.get(path) != digest]


def manifests_in(tree: Tree) -> list[str]:
    return paths_where(tree, _is_manifest)


def _is_manifest(path: str) -> bool:
    return path == "package.json" or path.endswith("/package.json")


def _hashes(states: dict[str, FileState]) -> Foundation[str]:
    return Foundation({path: state.hash for path, state in states.items()})


def _last_change_ns(states: dict[str, FileState]) -> int:
    return max((state.changed_ns for state in states.values()), default=0)
