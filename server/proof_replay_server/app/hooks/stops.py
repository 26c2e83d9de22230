"""Use case: an agent wants to stop."""

from msgspec.structs import replace

from proof_replay_server.app.hooks.cycles import close_cycle, follow_checkout, own_comparison
from proof_replay_server.app.hooks.journal import Journal
from proof_replay_server.app.hooks.session_facts import gather_session_facts
from proof_replay_server.app.hooks.shell_calls import check_reader
from proof_replay_server.app.verdicts.facts import gather_facts
from proof_replay_server.commands.command_reading import read_command
from proof_replay_server.gate.citations import CitedCommand
from proof_replay_server.gate.decision import decide
from proof_replay_server.gate.reply import Reply, read_reply
from proof_replay_server.gate.situation import Situation
from proof_replay_server.model.events import EventType
from proof_replay_server.model.facts import Advice, Facts
from proof_replay_server.model.hook_events import BackgroundTask, HookEvent, HookReply
from proof_replay_server.model.session_events import Standing, StopSeen
from proof_replay_server.model.session_facts import Role, SessionFacts

_MESSAGE_LENGTH = 400


def gate_stop(journal: Journal, event: HookEvent, *, may_block: bool = True) -> HookReply:
    journal.collect_recordings()
    if journal.session.edits:
        follow_checkout(journal)
    comparison = own_comparison(journal)
    # An agent that does not pass its reply on is asked for no Proof block.
    reply = read_reply(event.reply) if may_block and event.reply is not None else Reply([], [])
    session = gather_session_facts(journal, comparison, has_claims=bool(reply.proof))
    seen = StopSeen(reply=event.reply or "")
    reader, root = check_reader(journal), str(journal.workspace.root)

    def is_awaited(task: BackgroundTask) -> bool:
        """A subagent or a workflow has no command. Of the commands, only a check is sure to end."""
        begun = (call.use for call in journal.session.unfinished.values() if call.use.command == task.command)
        return not task.command or bool(
            read_command(task.command, next((u.cwd for u in begun), ""), root, reader).checks
        )

    if may_block and any(map(is_awaited, event.background)):
        journal.add(EventType.STOP_DEFERRED, "running", replace(seen, summary="it waits for background work"))
        message = for_user("unverified so far: background work is running") if session.changed else ""
        return HookReply(message=message, is_warning=True)

    def read_cited(text: str) -> CitedCommand:
        reading = read_command(text, "", root, reader)
        return CitedCommand(list(reading.steps), bool(reading.checks))

    # With no code changed, or no check run on it, the decision is clear, and parsing the change would only slow it.
    has_checked = any(check.saw is not None for command in session.commands for check in command.checks)
    is_clear = journal.cycle.settings.stop_policy.require_check and not has_checked and _has_check_to_ask_for(session)
    needs_verdict = session.changed and not is_clear
    bare = Facts(run_id=journal.cycle.run_id, prompt=journal.cycle.started.prompt, now={}, session=session)
    facts = gather_facts(comparison, session) if comparison and needs_verdict else bare
    situation, policy = Situation(facts, journal.cycle.started.policy), journal.cycle.settings.stop_policy
    advice = (
        journal.adviser.advise_without_waiting(comparison, situation.own)
        if comparison and facts.statements
        else Advice()
    )
    decision = decide(situation, reply, policy, read_cited, advice, may_block=may_block)
    seen = replace(seen, proof_lines=decision.proof_lines)
    if decision.rules:
        blocked = replace(seen, summary=", ".join(decision.rules), rules=decision.rules, message=decision.message)
        journal.add(EventType.STOP_BLOCKED, "blocked", blocked)
        return HookReply(block=decision.message)
    summary = decision.summary or "no code changed"
    allowed = replace(seen, summary=summary, standing=decision.standing, known_failures=decision.known_failures)
    journal.add(EventType.AGENT_STOPPED, "completed", allowed)
    close_cycle(journal, comparison, "", is_settled=True)
    if problem := journal.cycle.settings.config_problem:
        summary = f"{summary}; the defaults were used, as {problem}"
    message = for_user(summary) if decision.standing else ""
    return HookReply(message=message, is_warning=decision.standing is Standing.UNVERIFIED)


def _has_check_to_ask_for(session: SessionFacts) -> bool:
    return any(
        file.role in (Role.CODE, Role.TEST) and file.project_checks and not file.was_run
        for file in session.files.values()
    )


def for_user(text: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in text)
    return f"Proof Replay: {printable[:_MESSAGE_LENGTH]}"
