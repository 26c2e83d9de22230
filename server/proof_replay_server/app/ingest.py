"""Use case: turn a recording into evidence, once, whether it is sent or left in the spool."""

import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from proof_replay_server.app.context import Context
from proof_replay_server.app.runs import data_of, load_run, new_fact, seconds_of, snapshot_now
from proof_replay_server.evidence.recording import Chunk, read_recording
from proof_replay_server.evidence.test_runs import Command, read_test_runs
from proof_replay_server.model.errors import LedgerDamaged, NotFound
from proof_replay_server.model.events import (
    FACT_ID_PREFIX,
    Event,
    EventType,
    StoredTestRun,
    TestCompleted,
    TestRunSummary,
    TestStarted,
)
from proof_replay_server.model.test_runs import Execution, Outcome, TestRun
from proof_replay_server.model.trees import Delta, apply_delta
from proof_replay_server.workspace.spool import Ending, SpooledRecording, spooled_recordings

# The rest are in the test run's blob.
_EXECUTIONS_IN_EVENT = 100
# A client makes its folder a moment before it locks it.
_UNCLAIMED_FOLDER_NS = 60 * 10**9


def started_event(context: Context, recording_id: str) -> Event | None:
    return context.events.get(f"{FACT_ID_PREFIX}{recording_id}_started")


def submit_recording(
    context: Context, recording_id: str, ending: Ending, chunks: Iterable[Chunk], size: int, ended_ns: int | None = None
) -> list[TestRunSummary]:
    spooled = SpooledRecording(context.state.spool, recording_id)
    event = started_event(context, recording_id)
    if event is None:
        raise NotFound(f"no recording {recording_id} was begun")
    ended_ns = ended_ns or time.time_ns()
    recording = read_recording(chunks, size)
    with context.ingestion_lock:
        completed = context.events.get(f"{FACT_ID_PREFIX}{recording_id}_completed")
        if completed is None:
            run = load_run(context, event.run_id)
            started = data_of(event, TestStarted)
            command = Command(
                started=started,
                started_ns=int(seconds_of(event) * 1e9),
                ended_ns=ended_ns,
                exit_code=ending.exit_code,
                interruption=ending.interruption,
                baseline=run.baseline,
                before=apply_delta(run.baseline, context.blobs.get_value(started.tree_blob, Delta)),
                after=snapshot_now(context, run),
            )
            completed = _store(context, run.id, command, read_test_runs(recording, command, context.index.outline))
    spooled.remove()
    return [stored.summary for stored in data_of(completed, TestCompleted).test_runs]


def collect_abandoned(context: Context) -> None:
    """So that no test stays "running" once its client is gone."""
    for spooled in spooled_recordings(context.state.spool):
        # Another call may collect it first. A broken chain is reported by the calls that use its run.
        with suppress(FileNotFoundError, LedgerDamaged):
            if not spooled.is_abandoned():
                continue
            ended_ns = spooled.last_written_ns()
            if started_event(context, spooled.id):
                submit_recording(context, spooled.id, spooled.ending(), spooled.chunks(), spooled.size(), ended_ns)
            elif time.time_ns() - ended_ns > _UNCLAIMED_FOLDER_NS:
                spooled.remove()


def _store(context: Context, run_id: str, command: Command, found: list[tuple[TestRun, list[Execution]]]) -> Event:
    stored = tuple(
        StoredTestRun(_summary(test_run), context.blobs.put_value(test_run), context.blobs.put_value(executions))
        for test_run, executions in found
    )
    started = command.started
    is_clean = command.exit_code == 0 and all(run.summary.finished and not run.summary.failed for run in stored)
    completed = TestCompleted(started.recording_id, started.command, started.stage, command.exit_code, stored)
    status = "passed" if is_clean else "failed"
    events = [new_fact(run_id, EventType.TEST_COMPLETED, status, completed, f"{started.recording_id}_completed")]
    counts: Counter[str] = Counter()
    for execution in (execution for _, executions in found for execution in executions):
        counts[execution.node_id] += execution.count
    if counts:
        busiest = counts.most_common(_EXECUTIONS_IN_EVENT)
        listed = [{"nodeId": node_id, "count": count} for node_id, count in busiest]
        data = {"count": len(counts), "executions": listed, "stage": started.stage}
        executed = new_fact(run_id, EventType.NODE_EXECUTED, "observed", data)
        events.insert(0, replace(executed, node_ids=tuple(node_id for node_id, _ in busiest)))
    return context.events.append(*events)[-1]


def _summary(run: TestRun) -> TestRunSummary:
    # A file counts as a test only when it fails as a whole.
    outcomes = Counter(r.outcome for r in run.results if r.test.name or r.outcome is Outcome.FAILED)
    return TestRunSummary(
        id=run.id,
        runner=run.runner,
        passed=outcomes[Outcome.PASSED],
        failed=outcomes[Outcome.FAILED],
        skipped=outcomes[Outcome.SKIPPED],
        finished=not run.unfinished,
        warnings=run.warnings,
    )
