"""The lines that the recorder writes, one JSON object each.

A file's first record gives its format. In format 1, of release 0.5.0, probes were breakpoints and V8's block counters.
In format 2 they are inline. A new type of record or a new field needs no new format, since a reader skips both.
"""

from typing import Literal, get_args

from msgspec import Struct, ValidationError
from msgspec.json import Decoder

from proof_replay_server.model.evidence import Outcome, Problem

INLINE_PROBES = NEWEST_FORMAT = 2


class Record(Struct, frozen=True, rename="camel", tag_field="type"):
    # Microseconds, on a clock that all processes share.
    at: int


class Error(Struct, frozen=True):
    name: str = ""
    code: str = ""
    message: str = ""
    stack: str = ""


class Started(Record, frozen=True, tag="process"):
    id: str
    # Wall-clock milliseconds, to compare with the times of files.
    started_at: float
    is_tool: bool
    format: int = 1
    parent: str = ""
    entry: str = ""
    # The dependency whose program it is.
    package: str = ""
    # Empty for Node.
    runtime: str = ""
    # A short hash of each variable. Only for a program that the command itself started.
    environment: dict[str, str] = {}


class Exited(Record, frozen=True, tag="exit"):
    code: int
    ended_at: float
    called_exit: bool = False
    exit_caller: str = ""


class Crashed(Record, frozen=True, tag="crash"):
    error: Error


class RunnerStarted(Record, frozen=True, tag="runner"):
    name: str
    # The runner is its parent.
    is_worker: bool = False


class PassEnded(Record, frozen=True, tag="pass-end"):
    """In watch mode."""

    failed: bool
    ended_at: float


class Sandboxed(Record, frozen=True, tag="sandbox"):
    """Each test file of this process loads every module anew."""


class FileStarted(Record, frozen=True, tag="file"):
    file: str
    owns_process: bool = False


class FileFailed(Record, frozen=True, tag="file-error"):
    file: str
    error: Error
    while_loading: bool


class FileEnded(Record, frozen=True, tag="file-end"):
    file: str
    is_script: bool = False


class SpanBegan(Record, frozen=True, tag="begin"):
    span: int
    name: tuple[str, ...] = ()


class SpanEnded(Record, frozen=True, tag="end"):
    span: int
    outcome: Literal["passed", "failed", "skipped", "group"]


class Result(Record, frozen=True, tag="result"):
    file: str
    name: tuple[str, ...]
    outcome: Outcome
    message: str = ""
    span: int = 0
    retried: bool = False
    # Of several attempts with one key, the last stands.
    key: str = ""


class LoadedSource(Struct, frozen=True):
    file: str
    hash: str
    mapped: bool
    problem: Problem | None = None


class ScriptLoaded(Record, frozen=True, tag="script"):
    file: str
    sources: tuple[LoadedSource, ...]
    # Those of its files that may never begin to run. A probe's hit says when one does.
    awaited: tuple[str, ...] = ()
    is_in_browser: bool = False
    # The server gave the browser other content than this file's.
    differs: bool = False
    # That of the server which handed it to a browser, if that server does not also run it.
    static_port: int = 0


class ProbesSet(Record, frozen=True, tag="probes"):
    file: str
    offsets: tuple[int, ...]
    obstacle: str = ""
    # In format 1: where V8 had no place for a breakpoint, and its block counter was read instead.
    counters: tuple[int, ...] = ()


class ProbesHit(Record, frozen=True, tag="hits"):
    """No test began or ended between the first of these hits, which was at `at`, and the last."""

    files: dict[str, tuple[int, ...]]
    # A dev server ran this to answer a request, and not to load a module. None if the recorder cannot tell.
    is_for_request: bool | None = None


class BreakpointHit(Record, frozen=True, tag="hit"):
    """In format 1."""

    file: str
    offset: int
    # Set for a counter, which was hit at some time from then to `at`.
    since: int | None = None


class Counts(Record, frozen=True, tag="counts"):
    # For each function: its first and last offset, and its calls, or 0 if they were not counted.
    files: dict[str, list[tuple[int, int, int]]]


class Blind(Record, frozen=True, tag="blind"):
    reason: str


class Spawned(Record, frozen=True, tag="spawn"):
    """It started something other than Node: a program's name, or a shell script."""

    script: str


class BrowserStarted(Record, frozen=True, tag="browser"):
    """It started a Chromium whose scripts it follows."""

    program: str


class DevBundleRead(Record, frozen=True, tag="dev-bundle"):
    """Its browser fetched a bundle whose modules it can tell apart."""


class ViteWatched(Record, frozen=True, tag="vite-watched"):
    """It sees the modules that Vite runs on the server."""


class Served(Record, frozen=True, tag="served"):
    """It accepted a connection."""

    port: int


class Called(Record, frozen=True, tag="called"):
    """An HTTP server on this machine answered it."""

    port: int


class Notice(Record, frozen=True, tag="notice"):
    message: str


class Gap(Record, frozen=True, tag="gap"):
    message: str


class _Unknown(Struct):
    type: str


_Known = (
    Started
    | Exited
    | Crashed
    | RunnerStarted
    | PassEnded
    | Sandboxed
    | FileStarted
    | FileFailed
    | FileEnded
    | SpanBegan
    | SpanEnded
    | Result
    | ScriptLoaded
    | ProbesSet
    | ProbesHit
    | BreakpointHit
    | Counts
    | Blind
    | Spawned
    | BrowserStarted
    | DevBundleRead
    | ViteWatched
    | Served
    | Called
    | Notice
    | Gap
)
_TYPES = frozenset(kind.__struct_config__.tag for kind in get_args(_Known))
_decode_known, _decode_unknown = Decoder(_Known).decode, Decoder(_Unknown).decode


def decode_record(line: bytes | bytearray) -> Record | None:
    """None for a type that this version does not know."""
    try:
        record: Record = _decode_known(line)
    except ValidationError:
        if _decode_unknown(line).type in _TYPES:
            raise
        return None
    return record
