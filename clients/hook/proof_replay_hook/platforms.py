"""What differs between Linux and macOS for both the daemon and its clients. No hook imports it on its usual path."""

import os
import sys
import time
import unicodedata
from contextlib import suppress
from functools import cache

IS_MAC = sys.platform == "darwin"
# Set to 0 as gRPC starts. On macOS, Python forks to run a program, and gRPC's handlers for that are known to crash.
GRPC_FORK_VARIABLE = "GRPC_ENABLE_FORK_SUPPORT"


def node_clock_ns() -> int:
    """The clock of Node's `hrtime`, which stamps the records. On macOS, Python's own stands still during sleep."""
    return time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW if IS_MAC else time.CLOCK_MONOTONIC)


def real_path(path: str | os.PathLike[str]) -> str:
    """As `os.path.realpath`, but spelled as on the disk. macOS finds a file under any case and form of its name."""
    return "/" + as_on_disk("/", os.path.realpath(path)[1:])


def as_on_disk(root: str | os.PathLike[str], path: str) -> str:
    """A path below `root`, with each name spelled as its folder lists it. git gives `é` as one character, say."""
    if path.isascii() and not IS_MAC:
        return path
    names: list[str] = []
    for name in path.split("/"):
        names.append(_listed_name(os.path.join(root, *names), name))
    return "/".join(names)


def only_as_listed(root: str, paths: list[str]) -> list[str]:
    """Leaves out other spellings. After `mv Fee.js fee.js` on macOS, the old name would still find the file."""
    if not IS_MAC:
        return paths

    @cache
    def names_in(folder: str) -> set[str]:
        with suppress(OSError):
            return set(os.listdir(os.path.join(root, folder)))
        return set()

    def is_listed(path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return not path or (name in names_in(folder) and is_listed(folder))

    return list(filter(is_listed, paths))


def _listed_name(folder: str, name: str) -> str:
    with suppress(OSError, ValueError):
        listed = os.listdir(folder)
        if name not in listed:
            # Where case matters, `Fee.js` is another file than `fee.js`, even before it exists.
            spelling = _folded if os.path.lexists(os.path.join(folder, name)) else _composed
            return next((own for own in listed if spelling(own) == spelling(name)), name)
    return name


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _folded(name: str) -> str:
    return _composed(name.casefold())
