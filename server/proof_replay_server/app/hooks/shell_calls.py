"""An agent's shell commands: getting the recorder ready for one, and reading how it ended."""

import os
import posixpath
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from proof_replay_hook.masking import masked_settings, names_a_file_of_secrets
from proof_replay_server.agents.payload import CUT_MARK, storable
from proof_replay_server.app.hooks.agent_gaps import exit_code_in_transcript
from proof_replay_server.app.hooks.carried_runs import carried_from
from proof_replay_server.app.hooks.journal import Journal
from proof_replay_server.app.recordings.begin_recording import plan_for
from proof_replay_server.app.runs.comparison import Comparison
from proof_replay_server.commands.check_outcomes import check_results
from proof_replay_server.commands.checks import CheckReader
from proof_replay_server.commands.package_scripts import package_of, scripts_in
from proof_replay_server.model.commands import CheckCall, CheckKind, CheckResult, Sees
from proof_replay_server.model.events import EventType, TestCompleted
from proof_replay_server.model.evidence import TestRun
from proof_replay_server.model.hook_events import HookEvent, ToolResult
from proof_replay_server.model.limits import MAX_TEXT_CHARACTERS
from proof_replay_server.model.session_events import TestsCarried, ToolUse
from proof_replay_server.model.trees import UNKNOWN_CONTENT, Delta, Tree, apply_delta, content_hash, delta_between
from proof_replay_server.sessions.state import Call
from proof_replay_server.workspace.agent_files import read_tail
from proof_replay_server.workspace.project_files import read_text
from proof_replay_server.workspace.shell_plans import ShellPlan
from proof_replay_server.workspace.spool import ShellCall

# The hook's client waits for five.
_PLANNING_SECONDS = 2.5
# No call has this id, so none ends a recording that has it.
_NO_CALL = "none"


def check_reader(journal: Journal) -> CheckReader:
    root, baseline = journal.workspace.root, journal.baseline_of(journal.cycle)

    def scripts_at(folder: str) -> Mapping[str, str]:
        if folder.startswith(("..", "/")):
            return {}
        package = folder if os.path.isfile(root / folder / "package.json") else package_of(folder, baseline)
        return scripts_in((read_text(root, posixpath.join(package, "package.json")) or "").encode())

    return CheckReader(scripts_at, journal.cycle.settings.stop_policy.checks)


def publish_plan(journal: Journal, use: ToolUse, external_session_id: str) -> None:
    call = ShellCall(journal.cycle.run_id, use.tool_use_id, use.label, use.tree_blob)
    folder = ShellPlan(journal.workspace.state.shell_plans, external_session_id)
    if folder.holds_plan_for(call):
        folder.publish(call, None)
    else:
        comparison = Comparison(journal.ledger, journal.workspace, journal.run_without_evidence(), journal.tree())
        folder.publish(call, plan_for(comparison, counts_calls=False, seconds=_PLANNING_SECONDS))


def publish_first_plan(journal: Journal, external_session_id: str) -> None:
    """So that a runner is recorded even if the hook before the prompt's first command is not answered in time."""
    run = journal.run_without_evidence()
    call = ShellCall(run.id, _NO_CALL, "", journal.ledger.blobs.put_value({}))
    plan = plan_for(Comparison(journal.ledger, journal.workspace, run, run.baseline), counts_calls=False)
    ShellPlan(journal.workspace.state.shell_plans, external_session_id).publish(call, plan)


def with_ending(journal: Journal, call: Call, event: HookEvent) -> ToolUse:
    """The call with its exit code, its output and the results of its checks."""
    use, result = call.use, _whole_result(event)
    checks: list[CheckResult] = []
    if not use.reading.is_read_only:
        journal.collect_recordings("" if use.reading.leaves_background_work else use.tool_use_id)
        checks = _checks(journal, call, result)
    shows_secrets = use.reading.is_read_only and names_a_file_of_secrets(use.command)
    output = (masked_settings(result.output) if shows_secrets else result.output).encode()
    if output:
        journal.ledger.blobs.put_all({content_hash(output): output})
    return replace(
        use,
        exit_code=result.exit_code,
        output_blob=content_hash(output) if output else "",
        output_is_cut=result.output_is_cut or CUT_MARK in result.output,
        checks=tuple(checks),
    )


def _whole_result(event: HookEvent) -> ToolResult:
    result = event.result
    if result.exit_code is None:
        result = replace(result, exit_code=exit_code_in_transcript(event))
    if tail := read_tail(result.output_path, MAX_TEXT_CHARACTERS):
        is_whole = len(tail) < MAX_TEXT_CHARACTERS
        output = storable(("" if is_whole else result.output + CUT_MARK) + tail.decode(errors="replace"))
        return replace(result, output=output, output_is_cut=not is_whole)
    return result


def _checks(journal: Journal, call: Call, result: ToolResult) -> list[CheckResult]:
    ledger, use = journal.ledger, call.use
    recorded = [
        (stored.blob, event.id)
        for event in ledger.events.facts(call.cycle.run_id, call.seq, EventType.TEST_COMPLETED)
        for completed in [event.data(TestCompleted)]
        if completed.tool_use_id == use.tool_use_id or (not completed.tool_use_id and completed.command == use.label)
        for stored in completed.test_runs
    ]
    if recorded and call.cycle is not journal.cycle:
        carried = carried_from(journal, call.cycle, recorded, journal.baseline_of(journal.cycle))
        journal.add(EventType.TESTS_CARRIED, "observed", TestsCarried(agent_id=use.agent_id, carried=carried))
    blobs = [blob for blob, _ in recorded]
    runs = [ledger.test_run(blob) for blob in blobs]
    calls = list(use.reading.checks)
    tests = use.first_test
    if runs and tests is None:
        # The recorder has seen a runner behind a command that does not look like a check.
        words = use.reading.steps[-1] if use.reading.steps else (use.command,)
        tests = CheckCall(
            command=use.label, words=words, cwd=use.cwd, kind=CheckKind.TEST, is_javascript=True, decides_exit=False
        )
        calls.append(tests)
    return [
        replace(
            found,
            test_run_blobs=tuple(blobs) if found.call is tests else (),
            tree_blob=_tree_seen(journal, call, found.call, runs if found.call is tests else []),
        )
        for found in check_results(calls, result, runs, use.command)
    ]


def _tree_seen(journal: Journal, call: Call, check: CheckCall, runs: Sequence[TestRun]) -> str:
    ledger, use = journal.ledger, call.use
    was_in_background = use.tool_use_id in journal.session.unfinished
    seen: Delta
    if runs:
        seen = {**runs[0].tree, **runs[0].created, **runs[0].rewritten}
    elif check.sees is Sees.NEITHER:
        return ""
    elif check.sees is Sees.AFTER and not was_in_background:
        tree = journal.tree()
        return _as_delta(journal, _tree_as_of(journal, journal.fired_ns) if journal.is_behind else tree)
    elif use.tree_blob:
        seen = ledger.delta(use.tree_blob)
    else:
        return _as_delta(journal, _tree_as_of(journal, use.fired_ms * 10**6)) if use.fired_ms else ""
    return _as_delta(journal, apply_delta(journal.baseline_of(call.cycle), seen))


def _tree_as_of(journal: Journal, time_ns: int) -> Tree:
    """Of a file that has been written or removed since, the content at that time is not known."""
    snapshot, root = journal.snapshot(), journal.workspace.root
    time_ns += journal.workspace.state.file_clock().offset_ns
    tree = {path: state.hash if state.changed_ns <= time_ns else UNKNOWN_CONTENT for path, state in snapshot.items()}
    for path in {*journal.baseline_of(journal.cycle), *journal.session.edits} - snapshot.keys():
        folder = next(folder for folder in (root / path).parents if folder.exists())
        if folder.stat().st_ctime_ns > time_ns:
            tree[path] = UNKNOWN_CONTENT
    return tree


def _as_delta(journal: Journal, tree: Tree) -> str:
    return journal.ledger.blobs.put_value(delta_between(journal.baseline_of(journal.cycle), tree))
