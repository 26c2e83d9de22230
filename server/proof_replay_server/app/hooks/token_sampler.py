"""Reads the transcripts of sessions for their token counts, in the background, so that no hook waits for it."""

import logging
import threading
from pathlib import Path

from proof_replay_server.agents.adapters import ADAPTERS
from proof_replay_server.agents.payload import Payload
from proof_replay_server.agents.transcripts import Excerpt, TranscriptFormat
from proof_replay_server.app.hooks.journal import Journal, Journals
from proof_replay_server.app.state.locks import NamedLocks
from proof_replay_server.ledger.usage import UsageBook
from proof_replay_server.model.errors import BadInput
from proof_replay_server.model.events import EventType
from proof_replay_server.model.hook_events import HookEvent
from proof_replay_server.model.limits import MIB
from proof_replay_server.model.session_events import SessionStarted, Spawned, TokenUsage, UsageAlert, UsageSampled
from proof_replay_server.workspace.agent_files import NewLines, read_tail, subagent_transcripts

log = logging.getLogger(__name__)

# An agent writes its transcript a moment after its hook has run.
_DELAY_SECONDS = 0.5


class TokenSampler:
    def __init__(self, usage: UsageBook, journals: Journals) -> None:
        self._usage = usage
        self._journals = journals
        self._due: set[str] = set()
        # The transcripts that subagents' hooks have named, by session and agent. Each of their hooks does so again.
        self._named: dict[str, dict[str, Path]] = {}
        self._wake = threading.Event()
        self._stopping = threading.Event()
        self._reading = NamedLocks()

    def start(self) -> None:
        threading.Thread(target=self._work, name="token-sampler", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()
        self._wake.set()

    def sample_soon(self, session_id: str, event: HookEvent) -> None:
        if event.subagent_transcript.endswith(".jsonl"):
            self._named.setdefault(session_id, {})[event.agent_id] = Path(event.subagent_transcript)
        self._due.add(session_id)
        self._wake.set()

    def sample(self, session_id: str) -> None:
        with self._journals.open(session_id) as journal:
            session = journal.session
            started = session.started if session.cycle and not session.is_detached else None
        adapter = ADAPTERS.get(started.provider) if started else None
        if not (started and adapter and adapter.transcript_format and started.transcript.endswith(".jsonl")):
            return
        main = Path(started.transcript)
        with self._reading.holding(session_id):
            is_backlog = started.has_past and self._usage.offset(str(main)) is None
            # The main one comes first, since a subagent's transcript may repeat its parent's rows.
            paths = {"": main, **subagent_transcripts(main), **self._named.get(session_id, {}).copy()}
            try:
                for agent_id, path in paths.items():
                    self._read(session_id, started, adapter.transcript_format, agent_id, path, is_backlog)
            except OSError as error:
                log.warning("a transcript could not be read: %s", error)

    def _work(self) -> None:
        while self._wake.wait() and not self._stopping.wait(_DELAY_SECONDS):
            self._wake.clear()
            try:
                while self._due:
                    self.sample(self._due.pop())
            except Exception:
                if not self._stopping.is_set():
                    log.exception("tokens could not be counted")

    def _read(
        self,
        session_id: str,
        started: SessionStarted,
        form: TranscriptFormat,
        agent_id: str,
        path: Path,
        is_backlog: bool,
    ) -> None:
        offset = self._usage.offset(str(path))
        lines = NewLines(path, offset or 0)
        excerpt = form.read(lines)
        if lines.offset == offset:
            return
        messages = {f"{started.provider}:{message_id}": usage for message_id, usage in excerpt.usage.items()}
        with (
            self._journals.open(session_id) as journal,
            self._journals.sessions.until_committed(session_id),
            self._usage.counting(str(path), lines.offset, messages) as increase,
        ):
            _record_spawns(journal, excerpt, is_backlog)
            if agent_id and offset is None:
                journal.add(EventType.AGENT_SPAWNED, "observed", _link(agent_id, path))
            _record_usage(journal, agent_id, increase, is_backlog)
            journal.flush()


def _record_spawns(journal: Journal, excerpt: Excerpt, is_backlog: bool) -> None:
    # Spawns are taken from the transcript only where hooks may have missed them.
    for spawn in excerpt.spawns if is_backlog or journal.session.has_gaps else ():
        if spawn.tool_use_id not in journal.session.spawn_calls:
            journal.add(EventType.AGENT_SPAWNED, "observed", spawn)


def _link(agent_id: str, transcript: Path) -> Spawned:
    """A file beside a subagent's transcript names the call that spawned it."""
    try:
        meta = Payload.parse(read_tail(transcript.with_suffix(".meta.json"), MIB))
    except BadInput:
        meta = Payload({})
    return Spawned(
        child_id=agent_id,
        tool_use_id=meta.name("toolUseId"),
        agent_type=meta.name("agentType"),
        summary=meta.text("description"),
        reconstructed=True,
    )


def _record_usage(journal: Journal, agent_id: str, increase: TokenUsage, is_backlog: bool) -> None:
    if not increase.total:
        return
    session, limits = journal.session, journal.cycle.settings.token_monitoring
    sample = UsageSampled(
        agent_id=agent_id, summary=f"{increase.total} tokens", increase=increase, is_backlog=is_backlog
    )
    journal.add(EventType.USAGE_SAMPLED, "observed", sample)
    for kind, tokens, threshold, is_due in (
        (
            "session-warning",
            session.tokens + increase.total,
            limits.session_warning_tokens,
            not session.has_token_warning,
        ),
        ("turn-spike", increase.total, limits.turn_spike_tokens, not is_backlog),
    ):
        if is_due and 0 < threshold <= tokens:
            alert = UsageAlert(summary=f"{kind}: {tokens} tokens", kind=kind, tokens=tokens, threshold=threshold)
            journal.add(EventType.USAGE_ALERT, "observed", alert)
