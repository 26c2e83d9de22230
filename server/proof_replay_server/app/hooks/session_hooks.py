"""What each kind of hook does to its session."""

from msgspec.structs import replace

from proof_replay_server.agents.adapters import ADAPTERS
from proof_replay_server.app.hooks.agent_gaps import whole_stop
from proof_replay_server.app.hooks.attachment import waiting_prompt
from proof_replay_server.app.hooks.cycles import interrupt_cycle, open_cycle
from proof_replay_server.app.hooks.journal import Journal
from proof_replay_server.app.hooks.shell_calls import publish_first_plan
from proof_replay_server.app.hooks.stops import for_user, gate_stop
from proof_replay_server.app.hooks.tool_calls import abandon_calls, begin_call, end_background_call, end_call
from proof_replay_server.model.events import EventType
from proof_replay_server.model.hook_events import BLOCK_MARK, HookEvent, HookReply, Moment
from proof_replay_server.model.session_events import Data, Replied, SessionStarted, Spawned

_NO_PROMPT = "(the record began in mid-task)"


def apply_hook(journal: Journal, event: HookEvent, key: str, *, is_guest: bool) -> HookReply:
    """`is_guest` says that the session is at home in another checkout."""
    session = journal.session
    if session.is_detached:
        if not waiting_prompt(journal.ledger, event.provider, session):
            has_news = event.moment is Moment.STOP and session.edits
            return HookReply(
                message=for_user("unverified: this session is detached") if has_news else "", is_warning=True
            )
        _resume(journal, event)
    _note_session(journal, event)
    if journal.is_late and not session.has_gaps:
        journal.add(EventType.RECORD_GAP, "observed", Data(summary="hooks ran while the daemon was away"))
    reply = _dispatch(journal, event, is_guest) or HookReply()
    journal.close(f"{event.hook}:{event.call.name}" if event.call.name else event.hook, event.agent_id, key)
    return reply


def _dispatch(journal: Journal, event: HookEvent, is_guest: bool) -> HookReply | None:
    session = journal.session
    match event.moment:
        case Moment.PROMPT:
            _prompt(journal, event)
        case Moment.TOOL_START:
            _ensure_cycle(journal, event)
            begin_call(journal, event)
        case Moment.TOOL_END:
            if event.call.id not in session.unfinished and event.call.id not in session.running:
                _ensure_cycle(journal, event)
            end_call(journal, event)
        case Moment.NOTIFICATION:
            end_background_call(journal, event)
        case Moment.TOOLS_OVER:
            abandon_calls(journal, event.agent_id)
        case Moment.AGENT_START:
            _ensure_cycle(journal, event)
            spawned = Spawned(child_id=event.agent_id, agent_type=event.agent_type)
            journal.add(EventType.AGENT_SPAWNED, "active", spawned)
        case Moment.AGENT_END if session.cycle and event.agent_id:
            abandon_calls(journal, event.agent_id)
            journal.add(
                EventType.AGENT_COMPLETED, "completed", Data(agent_id=event.agent_id, summary=event.reply or "")
            )
            # Where the main agent works too, its own stop answers for the edits.
            if is_guest and session.open_cycle and not session.has_main_calls:
                return gate_stop(journal, event, may_block=False)
        case Moment.INTERRUPT:
            abandon_calls(journal, event.agent_id)
            interrupt_cycle(journal, "it was interrupted")
        case Moment.REPLY:
            journal.add(EventType.HOOK_INVOKED, "observed", Replied(summary=event.hook, reply=event.reply))
        case Moment.STOP:
            return _stop(journal, whole_stop(journal, event))
        case Moment.SESSION_END:
            abandon_calls(journal, None)
            interrupt_cycle(journal, "the session ended")
            journal.add(EventType.SESSION_ENDED, "completed", Data())
    return None


def _note_session(journal: Journal, event: HookEvent) -> None:
    known = journal.session.started
    is_main_transcript = not event.agent_id or ADAPTERS[event.provider].subagents_name_main_transcript
    transcript = event.transcript if is_main_transcript else ""
    if known and event.moment is not Moment.SESSION_START and transcript in ("", known.transcript):
        return
    started = SessionStarted(
        provider=event.provider,
        external_session_id=event.session_id,
        transcript=transcript,
        model=event.model,
        has_past=not event.is_new,
    )
    journal.add(EventType.SESSION_STARTED, "active", replace(started, has_past=known.has_past) if known else started)


def _prompt(journal: Journal, event: HookEvent) -> None:
    session, adapter = journal.session, ADAPTERS[event.provider]
    is_our_block = session.is_just_blocked and (adapter.repeats_block_as_prompt or BLOCK_MARK in event.prompt)
    # Another workspace may have blocked the stop that this one allowed.
    if (session.open_cycle and (event.agent_id or is_our_block)) or event.prompt.startswith(BLOCK_MARK):
        return
    # A prompt may be queued while a call still runs. If the agent will report the end of its calls, wait for that.
    if not adapter.reports_end_of_calls:
        abandon_calls(journal, "")
    interrupt_cycle(journal, "a new prompt came")
    open_cycle(journal, event.prompt)
    # A command that still runs has a plan already.
    if not session.running:
        publish_first_plan(journal, event.session_id)
    journal.add(EventType.AGENT_PROMPTED, "active", Data(summary=event.prompt))


def _stop(journal: Journal, event: HookEvent) -> HookReply | None:
    session = journal.session
    abandon_calls(journal, "" if event.background else None)
    if journal.is_late:
        interrupt_cycle(journal, "the gate could not be evaluated")
        return None
    if not (session.open_cycle or session.edits or session.has_lost_record):
        return None
    _ensure_cycle(journal, event)
    journal.flush()
    return gate_stop(journal, event)


def _ensure_cycle(journal: Journal, event: HookEvent) -> None:
    """Opens a cycle if none is open. An agent works with no new prompt after an attach, or another hook's block."""
    session = journal.session
    if not session.open_cycle:
        prompt = waiting_prompt(journal.ledger, event.provider, session) or journal.prompt_elsewhere
        open_cycle(journal, prompt or (session.cycle.started.prompt if session.cycle else _NO_PROMPT))


def _resume(journal: Journal, event: HookEvent) -> None:
    if event.moment is not Moment.PROMPT:
        _ensure_cycle(journal, event)
    journal.add(EventType.SESSION_ATTACHED, "active", Data())
