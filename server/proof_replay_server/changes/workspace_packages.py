"""Reads from the manifests of a tree which of its packages depend on which."""

import posixpath

from proof_replay_server.changes.versions import Versions, table_in
from proof_replay_server.model.packages import Packages
from proof_replay_server.model.trees import ReadBlob, Tree, manifests_in

DEPENDENCY_TABLES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


def packages_in(tree: Tree, read_blob: ReadBlob) -> Packages:
    read = Versions([tree], read_blob).manifest
    manifests = {posixpath.dirname(path): read(tree[path]) for path in manifests_in(tree) if "/" in path}
    named: dict[str, list[str]] = {}
    for folder, manifest in manifests.items():
        named.setdefault(str(manifest.get("name") or folder), []).append(folder)
    direct = {
        folder: {
            own for table in DEPENDENCY_TABLES for name in table_in(manifest, table) for own in named.get(name, ())
        }
        for folder, manifest in manifests.items()
    }
    return Packages(
        needs={folder: _closure(folder, direct) for folder in direct},
        folders={name: min(folders, key=len) for name, folders in named.items()},
    )


def _closure(start: str, direct: dict[str, set[str]]) -> frozenset[str]:
    found, pending = set[str](), [start]
    for folder in pending:
        pending += direct[folder] - found
        found |= direct[folder]
    return frozenset(found)
