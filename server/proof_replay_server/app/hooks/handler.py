"""Use case: an agent's hook has fired. Nothing that goes wrong here reaches the agent."""

import logging
import os
import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import msgpack
from msgspec.structs import replace

from proof_replay_server.agents.adapters import read_event, reply_text
from proof_replay_server.agents.payload import Payload
from proof_replay_server.agents.subagent_sessions import SubagentSessions
from proof_replay_server.app.hooks.calls_elsewhere import note_call_elsewhere
from proof_replay_server.app.hooks.journal import Journal, Journals
from proof_replay_server.app.hooks.relay import Relay
from proof_replay_server.app.hooks.routing import Router
from proof_replay_server.app.hooks.session_hooks import apply_hook
from proof_replay_server.app.hooks.stops import for_user
from proof_replay_server.app.hooks.token_sampler import TokenSampler
from proof_replay_server.app.hooks.unsettled import (
    edited_elsewhere,
    notice_lost_record,
    update_note,
    warning_of_a_clean,
    warning_of_removed_workspaces,
)
from proof_replay_server.app.state.locks import Busy
from proof_replay_server.model.errors import BadInput, ProofReplayError, StorageFailed
from proof_replay_server.model.events import FACT_ID_PREFIX, EventType
from proof_replay_server.model.hook_events import HookEvent, HookReply, Moment
from proof_replay_server.model.limits import MAX_HOOK_BYTES, MIB
from proof_replay_server.model.session_events import Data
from proof_replay_server.sessions.state import session_id_of
from proof_replay_server.workspace.checkouts import Checkouts
from proof_replay_server.workspace.edit_notes import EditNotes
from proof_replay_server.workspace.state import StateFolder

log = logging.getLogger(__name__)

# What `doctor` sends. It is answered, and not recorded.
PROBE_HOOK = "ProofReplayProbe"
_MOST_UNSTORED_BYTES = 32 * MIB


class HookCall(NamedTuple):
    id: str
    agent: str
    payload: bytes
    is_oversized: bool = False
    is_redirected: bool = False
    relay: bytes = b""


class HookAnswer(NamedTuple):
    output: str = ""
    redirect_root: str = ""
    relay: bytes = b""
    is_unstored: bool = False


class HookHandler:
    def __init__(self, state: StateFolder, journals: Journals, sampler: TokenSampler) -> None:
        self._state = state
        self._journals = journals
        self._sampler = sampler
        self._subagents = SubagentSessions()
        self._router = Router(state.root)
        # Calls that came while the disk was full, by id.
        self._unstored: dict[str, HookCall] = {}

    def handle(self, call: HookCall) -> HookAnswer:
        event = self._read(call)
        self.catch_up(wait_for=_session_of(event) if isinstance(event, HookEvent) else "")
        if isinstance(event, HookAnswer):
            return event
        answer = self._handle(call, event, is_late=False)
        held = sum(len(own.payload) for own in self._unstored.copy().values()) if answer.is_unstored else 0
        if answer.is_unstored and call.id and held < _MOST_UNSTORED_BYTES:
            self._unstored[call.id] = call
        return answer

    def catch_up(self, wait_for: str = "") -> None:
        """Handles the calls that wait in the spool or for room on the disk. Their ids begin with their time.

        Those of a busy session are left for later, unless it is `wait_for`. Two threads may take up the same call,
        and the second then finds it in the ledger.
        """
        folder, unstored, busy = self._state.late_hooks, self._unstored.copy(), set()
        names = os.listdir(folder) if folder.is_dir() else []
        spooled = {name.removesuffix(".hook") for name in names if name.endswith(".hook")}
        for call_id in sorted(spooled | unstored.keys()):
            path = folder / f"{call_id}.hook"
            try:
                call = unstored.get(call_id) or _read_call(path)
            except FileNotFoundError:
                continue
            event = self._read(call)
            if isinstance(event, HookEvent):
                session_id = _session_of(event)
                try:
                    if session_id in busy:
                        continue
                    if self._handle(call, event, is_late=True, wait=session_id == wait_for).is_unstored:
                        return
                except Busy:
                    busy.add(session_id)
                    continue
            self._unstored.pop(call_id, None)
            if call_id in spooled:
                path.unlink(missing_ok=True)

    def _read(self, call: HookCall) -> HookEvent | HookAnswer:
        """An answer, if there is nothing to record."""
        try:
            if call.is_oversized:
                raise BadInput(f"it is over {MAX_HOOK_BYTES // MIB} MiB")
            payload = Payload.parse(call.payload)
            if payload.name("hook_event_name") == PROBE_HOOK:
                return HookAnswer(reply_text(HookReply(message=f"served {self._state.root}")))
            return self._subagents.in_main_session(read_event(call.agent, payload))
        except BadInput as error:
            log.warning("a hook's payload was not recorded: %s", error)
            return HookAnswer()

    def _handle(self, call: HookCall, event: HookEvent, *, is_late: bool, wait: bool = True) -> HookAnswer:
        root, session_id = self._state.root, _session_of(event)
        relay, is_unstored = Relay(), False
        try:
            checkouts = Checkouts(root)
            notes = EditNotes(self._state.edit_notes, checkouts.repository, session_id)
            if call.is_redirected:
                roots, relay = [root], msgpack.decode(call.relay, type=Relay) if call.relay else relay
            else:
                around = checkouts.around(event.cwd or "/")
                roots = self._router.roots_for(event, checkouts, around, notes)
                others = tuple(os.fsencode(other) for other in roots if other != root)
                relay = Relay(remaining=others, around=os.fsencode(around))
            with self._journals.open(session_id, fired_ns=_time_of(call), is_late=is_late, wait=wait) as journal:
                journal.prompt_elsewhere = relay.prompt
                journal.edited_elsewhere = partial(edited_elsewhere, notes, root)
                edited_here = journal.session.edits
                if relay.remaining and not call.is_redirected:
                    relay = replace(relay, prompt=_note_departure(journal, relay))
                if root in roots:
                    relay = relay.with_reply(root, self._apply(journal, call, event, notes))
                elif event.moment is Moment.TOOL_END:
                    note_call_elsewhere(journal, event, roots[0], _key_of(call, event))
            if event.moment is Moment.STOP and not (call.is_redirected or is_late):
                relay = relay.with_reply(root, warning_of_removed_workspaces(notes, edited_here))
        except Busy:
            raise
        except Exception as error:
            log.exception("the hook %s could not be handled", event.hook)
            cause = str(error) if isinstance(error, ProofReplayError) else "see `proof-replay daemon logs`"
            relay, is_unstored = relay.with_reply(root, _ungated(event, cause)), isinstance(error, StorageFailed)
        return _answer(event, relay)._replace(is_unstored=is_unstored)

    def _apply(self, journal: Journal, call: HookCall, event: HookEvent, notes: EditNotes) -> HookReply:
        key = _key_of(call, event)
        if key and journal.ledger.events.get(FACT_ID_PREFIX + key):
            return HookReply()
        is_unknown = journal.session.started is None
        if is_unknown:
            notice_lost_record(journal, notes)
        edited = len(journal.session.edits)
        reply = apply_hook(journal, event, key, is_guest=call.is_redirected)
        if len(journal.session.edits) != edited or (edited and event.moment is Moment.PROMPT):
            update_note(journal, notes)
        if not call.is_redirected and event.moment is not Moment.TOOL_START:
            self._sampler.sample_soon(journal.session.id, event)
        return warning_of_a_clean(event) if is_unknown and reply == HookReply() else reply


def _key_of(call: HookCall, event: HookEvent) -> str:
    """The same for each delivery of a hook call. Empty if nothing identifies it."""
    delivery = event.fingerprint or call.id[:64]
    return f"hook_{delivery}" if delivery else ""


def _note_departure(journal: Journal, relay: Relay) -> str:
    """Notes that this ledger will miss some of the session's commands, and gives the task that it is on."""
    session = journal.session
    if session.started and not (session.has_gaps or session.is_detached):
        place = relay.remaining[0].decode(errors="replace")
        journal.add(EventType.RECORD_GAP, "observed", Data(summary=f"it also works in {place}, another workspace"))
        journal.flush()
    return session.cycle.started.prompt if session.cycle else ""


def _answer(event: HookEvent, relay: Relay) -> HookAnswer:
    if not relay.remaining:
        return HookAnswer(reply_text(relay.reply, event.provider))
    following = Path(os.fsdecode(relay.remaining[0]))
    # The client prints this if the next daemon does not answer.
    broken_off = relay.with_reply(following, _ungated(event, "run `proof-replay doctor`")).reply
    rest = msgpack.encode(replace(relay, remaining=relay.remaining[1:]))
    return HookAnswer(reply_text(broken_off, event.provider), str(following), rest)


def _ungated(event: HookEvent, cause: str) -> HookReply:
    if event.moment is not Moment.STOP:
        return HookReply()
    return HookReply(message=for_user(f"unverified: the gate could not be evaluated: {cause}"), is_warning=True)


def _time_of(call: HookCall) -> int:
    """When the hook client began, by the id that it made. 0 for any other id."""
    found = re.fullmatch(r"([0-9a-f]{16})_\d+", call.id)
    return int(found[1], 16) if found else 0


def _session_of(event: HookEvent) -> str:
    return session_id_of(event.provider, event.session_id)


def _read_call(path: Path) -> HookCall:
    with path.open("rb") as file:
        agent = file.readline(100).decode(errors="replace").strip()
        payload = file.read(MAX_HOOK_BYTES)
    return HookCall(path.stem, agent, payload, is_oversized=not payload)
