"""The data of the events that record an agent's session. These are stored in the ledger: add fields, never rename."""

from enum import StrEnum

from msgspec import Struct

from proof_replay_server.model.commands import CheckCall, CheckKind, CheckResult, CommandReading
from proof_replay_server.model.events import CarriedTestRun
from proof_replay_server.model.hook_events import Action
from proof_replay_server.model.verdict import Check

_LABEL_LENGTH = 300


class Data(Struct, frozen=True, kw_only=True, omit_defaults=True, rename="camel"):
    # Set on the one event that stands for a hook's call, such as `PreToolUse:Edit`.
    hook: str = ""
    # Empty for the main agent.
    agent_id: str = ""
    summary: str = ""


class SessionStarted(Data, frozen=True, kw_only=True):
    provider: str
    external_session_id: str
    transcript: str = ""
    model: str = ""
    # The record begins in mid-conversation.
    has_past: bool = False


class CycleOpened(Data, frozen=True, kw_only=True):
    run_id: str


class Watched(Struct, frozen=True, rename="camel"):
    """How the files differed from the cycle's baseline as a call ended, going by the watcher."""

    tree_blob: str
    until_ms: int


class ToolUse(Data, frozen=True, kw_only=True):
    """A call as it began, ended or went into the background."""

    tool_use_id: str
    tool: str
    action: Action
    command: str = ""
    cwd: str = ""
    files: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()
    reading: CommandReading = CommandReading()
    # How the files differed from the cycle's baseline as the call began. Empty if they were not looked at.
    tree_blob: str = ""
    error: str = ""
    exit_code: int | None = None
    output_blob: str = ""
    output_is_cut: bool = False
    checks: tuple[CheckResult, ...] = ()
    child_id: str = ""
    model: str = ""
    # When the agent began the call, in milliseconds since 1970. The daemon may hear of it much later.
    fired_ms: int = 0
    watched: Watched | None = None

    @property
    def first_test(self) -> CheckCall | None:
        return next((check for check in self.reading.checks if check.kind is CheckKind.TEST), None)

    @property
    def label(self) -> str:
        """The command text under which this call's test runs are stored."""
        return self.first_test.command if self.first_test else self.command[:_LABEL_LENGTH]


class CallElsewhere(Data, frozen=True, kw_only=True):
    """A call that ended in another checkout. That one's ledger has its evidence."""

    workspace: str
    tool: str
    action: Action
    text: str = ""
    files: tuple[str, ...] = ()
    is_test: bool = False
    in_background: bool = False
    error: str = ""
    exit_code: int | None = None
    output_blob: str = ""


class TestsCarried(Data, frozen=True, kw_only=True):
    """The test runs of a command that began in an earlier cycle, and ended in this one."""

    carried: tuple[CarriedTestRun, ...]


class TestsCorrected(Data, frozen=True, kw_only=True):
    """Test runs were tied to files that the watcher had wrong."""

    # The blob of each -> the blob that stands for it.
    blobs: dict[str, str]


class RecordGap(Data, frozen=True, kw_only=True):
    # Edits that no stop had settled are missing from the ledger.
    has_lost_edits: bool = False


class FileEdit(Struct, frozen=True, array_like=True):
    path: str
    # Content hashes. None where there was no file.
    before: str | None
    after: str | None


class FilesChanged(Data, frozen=True, kw_only=True):
    tool_use_id: str
    files: tuple[str, ...]
    edits: tuple[FileEdit, ...]
    diff: str


class Inspected(Data, frozen=True, kw_only=True):
    tool: str
    action: Action
    files: tuple[str, ...]


class Spawned(Data, frozen=True, kw_only=True):
    """A call asked for a subagent, or the subagent started. Each side may lack the other's id."""

    tool_use_id: str = ""
    child_id: str = ""
    agent_type: str = ""
    prompt: str = ""
    # It was read from the transcript.
    reconstructed: bool = False


class Replied(Data, frozen=True, kw_only=True):
    reply: str | None = None


class TaskNoted(Data, frozen=True, kw_only=True):
    task_id: str
    task_status: str = ""


class Standing(StrEnum):
    PROVEN = "proven"
    CHECKED = "checked"
    UNVERIFIED = "unverified"


class JudgedLine(Struct, frozen=True):
    """A line of a Proof block."""

    text: str
    # confirmed, contradicted or unchecked.
    state: str
    reason: str = ""


class StopSeen(Data, frozen=True, kw_only=True):
    reply: str = ""
    # The rules that blocked it, and what the agent was told.
    rules: tuple[str, ...] = ()
    message: str = ""
    # None if no code had changed.
    standing: Standing | None = None
    proof_lines: tuple[JudgedLine, ...] = ()
    # The failures that stood when it was allowed.
    known_failures: tuple[str, ...] = ()


class NodeChange(Struct, frozen=True, array_like=True):
    id: str
    kind: str
    name: str
    line: int
    # added, modified or deleted.
    change: str


class FileChange(Struct, frozen=True, array_like=True):
    path: str
    # added, modified, deleted or renamed.
    change: str
    old_path: str = ""
    nodes: tuple[NodeChange, ...] = ()
    is_verified: bool = False


class Delivery(Struct, frozen=True, kw_only=True, rename="camel"):
    diff: str = ""
    delivered: tuple[str, ...] = ()
    verified: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    # 0.5.0 stored none.
    files: tuple[FileChange, ...] = ()


class RunVerified(Struct, frozen=True, rename="camel"):
    """The verdict that `finish` reached."""

    checks: tuple[Check, ...]
    proven: bool
    tree_blob: str

    @property
    def standing(self) -> Standing:
        """Of a run that passed."""
        return Standing.PROVEN if self.proven else Standing.CHECKED


class CycleClosed(Data, frozen=True, kw_only=True):
    # It ended with an allowed stop. If not, its edits pass to the next cycle.
    is_settled: bool
    delivery_blob: str


class TokenUsage(Struct, frozen=True, rename="camel"):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_creation_input_tokens: int = 0
    cache_read_input_tokens: int = 0

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens + self.cache_creation_input_tokens + self.cache_read_input_tokens

    def __add__(self, other: "TokenUsage") -> "TokenUsage":
        return TokenUsage(*(getattr(self, name) + getattr(other, name) for name in self.__struct_fields__))


class UsageSampled(Data, frozen=True, kw_only=True):
    increase: TokenUsage
    # It was used before the record began.
    is_backlog: bool = False


class UsageAlert(Data, frozen=True, kw_only=True):
    # session-warning or turn-spike.
    kind: str
    tokens: int
    threshold: int
