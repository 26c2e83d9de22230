"""A `node_modules` for the copy, made of links, in which the workspace's own packages are the copy's."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

# Any other folder whose name begins with a dot is a cache, which the tests would write to.
_STORES = (".pnpm", ".prisma", ".store", ".bun")

# Takes a link, and gives what its twin in the copy should point at.
LinkTarget = Callable[[Path], Path]


def link_dependencies(folder: Path, twin: Path, target_of: LinkTarget) -> None:
    twin.mkdir(parents=True, exist_ok=True)
    with os.scandir(folder) as entries:
        for entry in entries:
            path, own = Path(entry.path), twin / entry.name
            if entry.name.startswith("@") or entry.name == ".bin":
                if entry.is_dir():
                    link_dependencies(path, own, target_of)
            elif entry.is_symlink():
                own.symlink_to(target_of(path))
            elif entry.is_file():
                shutil.copy2(path, own)
            elif not entry.name.startswith(".") or entry.name in _STORES:
                own.symlink_to(path)
