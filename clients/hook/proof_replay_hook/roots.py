"""The rule that finds a workspace's root, as docs/cli.md states it, for both the hook client and the command line.

It uses `posix` and bytes because importing `os` or `pathlib` would slow down every hook. The recorder has the same rule
in `workspaceRoot`, and tests/cli/test_workspace_root.py checks that they agree.
"""

import posix

_FILE_TYPE_BITS, _REGULAR_FILE = 0o170000, 0o100000


def workspace_root(start: bytes) -> bytes | None:
    """The root for `start`, which must be an absolute path without symbolic links. None if it is in no project."""
    # The top of the file system is the empty string here, so that a name can be appended to any of these.
    folders = [start.rstrip(b"/")]
    while folders[-1]:
        folders.append(folders[-1].rpartition(b"/")[0])
    for folder in folders:
        if _exists(folder + b"/.proof-replay/") or (_is_repository(folder) and not _is_home(folder)):
            return folder or b"/"
    for folder in folders:
        if _exists(folder + b"/package.json") and not _is_home(folder):
            return folder or b"/"
    return None


def is_same_folder(one: bytes, other: bytes) -> bool:
    """A folder has many spellings where names ignore case, as on macOS, so devices and inodes are compared."""
    if one == other:
        return True
    try:
        first, second = posix.stat(one), posix.stat(other)
    except (OSError, ValueError):
        return False
    return (first.st_dev, first.st_ino) == (second.st_dev, second.st_ino)


def _exists(path: bytes) -> bool:
    return posix.access(path, posix.F_OK)


def _is_repository(folder: bytes) -> bool:
    """An empty `.git` does not count: Codex's sandbox puts one in each folder that it may write to, even /tmp."""
    try:
        status = posix.stat(folder + b"/.git")
    except OSError:
        return False
    is_file = status.st_mode & _FILE_TYPE_BITS == _REGULAR_FILE
    return status.st_size > 0 if is_file else _exists(folder + b"/.git/HEAD")


def _is_home(folder: bytes) -> bool:
    """A repository or package.json in the home folder holds the user's dotfiles or tools, and is not a project."""
    try:
        return is_same_folder(folder + b"/", posix.environ.get(b"HOME") or _home_of_account())
    except KeyError:
        return False


def _home_of_account() -> bytes:
    import pwd

    return pwd.getpwuid(posix.getuid()).pw_dir.encode(errors="surrogateescape")
