"""The little that is asked of git. Outside a repository, or without git, every answer is empty."""

import io
import os
import re
import subprocess
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from proof_replay_hook.platforms import as_on_disk
from proof_replay_server.model.errors import StorageFailed

# The monitor and hooks are programs, and the daemon runs none of the user's. A split index is written beside theirs.
_ALWAYS = ("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}", "-c", "core.splitIndex=false")
_NOT_SPARSE = ("-c", "core.sparseCheckout=false", "-c", "index.sparse=false")
# A partial clone fetches what it lacks. The first stops that, and the second, for an older git, allows no transport.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
_INDEX_ENTRY = re.compile(r"([^\0]+)\0  ctime: .*\n  mtime: (\d+):(\d+)\n.*\n.*\n  size: (\d+)\t.*\n")


def tracked_but_ignored(root: Path, also_ignoring: tuple[str, ...]) -> list[str]:
    patterns = [f"--exclude={name}/" for name in also_ignoring]
    listing = _ask(root, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard", *patterns)
    return list(spelled_on_disk(root, listing.split("\0")[:-1]).values())


def spelled_on_disk(root: Path, paths: Iterable[str]) -> dict[str, str]:
    """On macOS, git gives names composed (NFC), and the disk gives them as they were stored."""
    return {path: path if path.isascii() else as_on_disk(root, path) for path in paths}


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
    drivers = filter_drivers(root)
    listing = ("ls-files", "-z", "--modified", "--others", "--exclude-standard")
    on_disk = set(_ask(root, *_without_filters(drivers), *listing).split("\0"))
    # Without its filter, git finds a difference in any such file that it reads. It reads all of a fresh checkout.
    filters = attribute(root, "filter", on_disk - {""}) if drivers else {}
    untouched = _as_indexed(root, {path for path, name in filters.items() if name in drivers})
    return set(changed.split("\0")) | (on_disk - untouched)


def _as_indexed(root: Path, paths: set[str]) -> set[str]:
    """Those whose time and size are the ones in the index."""
    found = set()
    entries = _INDEX_ENTRY.findall(_ask(root, "ls-files", "-z", "--debug")) if paths else []
    for path, seconds, nanoseconds, size in (entry for entry in entries if entry[0] in paths):
        with suppress(OSError):
            status = (root / path).lstat()
            if (status.st_mtime_ns, status.st_size) == (int(seconds) * 10**9 + int(nanoseconds), int(size)):
                found.add(path)
    return found


def filter_drivers(root: Path, steps: str = "clean|smudge|process") -> set[str]:
    """The filters that have a program for one of these steps. git passes over any other that an attribute names."""
    keys = _ask(root, "config", "-z", "--name-only", "--get-regexp", rf"^filter\..*\.({steps})$").split("\0")[:-1]
    return {key.removeprefix("filter.").rpartition(".")[0] for key in keys}


def _without_filters(drivers: Collection[str]) -> list[str]:
    keys = (f"filter.{name}.{key}" for name in drivers for key in ("clean", "smudge", "process", "required"))
    # `-c` would end the key at an equals sign in the name. `--config-env` does not, but needs git 2.31.
    options = ((f"--config-env={key}=NO_FILTER",) if "=" in key else ("-c", f"{key}=") for key in keys)
    return [word for option in options for word in option]


def attribute(root: Path, name: str, paths: Collection[str], index: Path | None = None) -> dict[str, str]:
    """Its value for each path, or `set`, `unset` or `unspecified`: by today's attributes, or by those in `index`."""
    source = ("--cached",) if index else ()
    answer = _answer(root, *_NOT_SPARSE, "check-attr", "-z", "--stdin", *source, name, given=_list(paths), index=index)
    words = answer.decode(errors="replace").split("\0")
    return dict(zip(words[0::3], words[2::3], strict=False))


def normalises_line_ends(root: Path, paths: Collection[str]) -> set[str]:
    """Those in which git sees no difference between LF and CRLF."""
    is_automatic = _ask(root, "config", "--type=bool-or-str", "core.autocrlf").strip() in ("true", "input")
    ends = attribute(root, "eol", paths)
    return {
        path
        for path, text in attribute(root, "text", paths).items()
        if text in ("set", "auto") or (text != "unset" and (is_automatic or ends.get(path) in ("lf", "crlf")))
    }


def not_checked_out(root: Path) -> set[str]:
    """The tracked files that a sparse checkout leaves out."""
    entries = _ask(root, "ls-files", "-z", "-t").split("\0")
    return {entry[2:] for entry in entries if entry.startswith("S ") and not os.path.lexists(root / entry[2:])}


@contextmanager
def index_of(root: Path, commit: str) -> Iterator[Path]:
    """A temporary index that holds this commit."""
    with tempfile.TemporaryDirectory() as folder:
        index = Path(folder, "index")
        _answer(root, *_NOT_SPARSE, *_without_filters(filter_drivers(root)), "read-tree", commit, index=index)
        yield index


def checked_out(root: Path, index: Path, paths: Collection[str]) -> Mapping[str, bytes]:
    """Regular files as a checkout writes them, with line ends, `ident` and encoding, but through no filter."""
    options = (*_NOT_SPARSE, *_without_filters(filter_drivers(root)))
    below = _ask(root, "rev-parse", "--show-prefix").removesuffix("\n")
    with tempfile.TemporaryDirectory() as folder:
        _answer(
            root, *options, "checkout-index", f"--prefix={folder}/", "-z", "--stdin", given=_list(paths), index=index
        )
        return {path: file.read_bytes() for path in paths if (file := Path(folder, below, path)).is_file()}


def is_linked_worktree(folder: str) -> bool:
    """A submodule has a `.git` file too, but that points into `modules/`."""
    marker = Path(folder, ".git")
    try:
        return marker.is_file() and marker.read_bytes().rstrip().split(b"/")[-2:-1] == [b"worktrees"]
    except OSError:
        return False


def merge_base(root: Path, ref: str) -> str:
    return _ask(root, "merge-base", "--end-of-options", ref, "HEAD").strip()


def is_shallow(root: Path) -> bool:
    return _ask(root, "rev-parse", "--is-shallow-repository").strip() == "true"


def is_partial(root: Path) -> bool:
    return bool(_ask(root, "config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"))


def lacks_folders(root: Path, commit: str) -> bool:
    """Whether a partial clone is without some of the commit's trees, so that its files cannot be listed."""
    listing = _ask(root, "rev-list", "--objects", "--no-walk", "--filter=blob:none", "--missing=print", commit, "--")
    return not listing or any(line.startswith("?") for line in listing.splitlines())


def files_of(root: Path, commit: str) -> dict[str, tuple[str, str]]:
    """The mode and the object of each path below the root."""
    entries = (entry.partition("\t") for entry in _ask(root, "ls-tree", "-r", "-z", commit).split("\0")[:-1])
    return {path: (words.split()[0], words.split()[2]) for words, _, path in entries}


def contents_of(root: Path, objects: list[str]) -> list[bytes]:
    """Fewer than were asked for, if one is missing."""
    answer = io.BytesIO(_answer(root, "cat-file", "--batch=%(objectsize)", given="\n".join(objects).encode()))
    contents = []
    while (size := answer.readline().strip()).isdigit():
        contents.append(answer.read(int(size) + 1)[:-1])
    return contents


def _ask(root: Path, *arguments: str) -> str:
    return _answer(root, *arguments).decode(errors="replace")


def _list(paths: Collection[str]) -> bytes:
    return "".join(f"{path}\0" for path in paths).encode()


def _answer(root: Path, *arguments: str, given: bytes = b"", index: Path | None = None) -> bytes:
    command = ["git", "-C", str(root), *_ALWAYS, *arguments]
    # Under a git hook these variables point at whichever repository ran it.
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_INDEX_FILE")}
    environment |= _OFFLINE | {"NO_FILTER": ""} | ({"GIT_INDEX_FILE": str(index)} if index else {})
    try:
        done = subprocess.run(command, capture_output=True, input=given, env=environment, timeout=60)
    except (FileNotFoundError, PermissionError):
        return b""
    except (OSError, subprocess.TimeoutExpired) as error:
        raise StorageFailed(f"git could not be asked about the files ({type(error).__name__}): try again") from error
    # An empty answer would mean that no file is tracked, or that none has changed.
    if done.returncode < 0:
        raise StorageFailed(f"git was ended by signal {-done.returncode}: try again")
    return done.stdout if done.returncode == 0 else b""
