"""The lines that the recorder writes, one JSON object each."""

from typing import Literal

from msgspec import Struct
from msgspec.json import Decoder

from proof_replay_server.model.test_runs import Outcome, Problem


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
    parent: str = ""
    entry: str = ""


class Exited(Record, frozen=True, tag="exit"):
    code: int
    ended_at: float
    called_exit: bool = False
    exit_caller: str = ""


class Crashed(Record, frozen=True, tag="crash"):
    error: Error


class RunnerStarted(Record, frozen=True, tag="runner"):
    name: str


class FileStarted(Record, frozen=True, tag="file"):
    file: str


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


class LoadedSource(Struct, frozen=True):
    file: str
    hash: str
    mapped: bool
    problem: Problem | None = None


class ScriptLoaded(Record, frozen=True, tag="script"):
    file: str
    sources: tuple[LoadedSource, ...]


class ProbesSet(Record, frozen=True, tag="probes"):
    file: str
    offsets: tuple[int, ...]


class ProbeHit(Record, frozen=True, tag="hit"):
    file: str
    offset: int
    # Set for a counter, which was hit at some time from then to `at`.
    since: int | None = None


class Counts(Record, frozen=True, tag="counts"):
    # For each function: its first and last offset, and its calls.
    files: dict[str, list[tuple[int, int, int]]]


class Blind(Record, frozen=True, tag="blind"):
    reason: str


class Gap(Record, frozen=True, tag="gap"):
    message: str


decode_record = Decoder(
    Started
    | Exited
    | Crashed
    | RunnerStarted
    | FileStarted
    | FileFailed
    | FileEnded
    | SpanBegan
    | SpanEnded
    | Result
    | ScriptLoaded
    | ProbesSet
    | ProbeHit
    | Counts
    | Blind
    | Gap
).decode
