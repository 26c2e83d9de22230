"""The other checkouts of a workspace's repository, read from git's own files since every hook asks."""

import os
from contextlib import suppress
from pathlib import Path

from proof_replay_hook.platforms import real_path
from proof_replay_server.workspace.git import is_linked_worktree


class Checkouts:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._own = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
        # The same for each checkout of the repository.
        self.repository = _git_folder(self._own) or root

    def others(self) -> list[Path]:
        found = [self.repository.parent] if self.repository.name == ".git" else []
        with suppress(OSError):
            for entry in (self.repository / "worktrees").iterdir():
                with suppress(OSError):
                    found.append(Path(real_path(entry / _path_in(entry / "gitdir"))).parent)
        return [top for top in found if top != self._own and (top / ".git").exists()]

    def holding(self, path: str, others: list[Path]) -> Path:
        """The root of the workspace that an absolute path belongs to. This one's, if it is in none of `others`."""
        real = Path(real_path(path))
        top = next((folder for folder in (real, *real.parents) if folder == self._own or folder in others), self._own)
        return self._root if top == self._own else top

    def around(self, folder: str) -> Path:
        """As `holding`, for the folder that an agent works in, which may be a worktree of any repository."""
        real = Path(real_path(folder))
        for top in (real, *real.parents):
            if top in (self._root, self._own):
                break
            if (top / ".git").is_dir():
                return top if top / ".git" == self.repository else self._root
            if is_linked_worktree(str(top)):
                return top
        return self._root


def _git_folder(top: Path) -> Path | None:
    """The folder that all the checkouts share."""
    marker = top / ".git"
    if not is_linked_worktree(str(top)):
        return marker if marker.is_dir() else None
    return Path(real_path(top / _path_in(marker).removeprefix("gitdir: "))).parent.parent


def _path_in(file: Path) -> str:
    return os.fsdecode(file.read_bytes().rstrip(b"\r\n"))
