"""Use case: take the recording of a trial."""

import shlex
import time
from collections.abc import Iterable, Sequence

from msgspec import DecodeError
from msgspec.structs import replace

from proof_replay_server.app.challenge.rewrites import updated_snapshots
from proof_replay_server.app.recordings.stored import store_test_runs
from proof_replay_server.app.runs.run import load_run, new_fact
from proof_replay_server.app.state.files import WorkspaceFiles
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.evidence.assembly import Command, read_test_runs
from proof_replay_server.evidence.recording import Chunk, read_recording
from proof_replay_server.evidence.source_probes import Report, probed_in_source
from proof_replay_server.model.challenge import TRIAL_PREFIX, Trial, TrialKind, TrialResult
from proof_replay_server.model.errors import LedgerDamaged, NotFound
from proof_replay_server.model.events import FACT_ID_PREFIX, EventType, TestStarted, TrialCompleted
from proof_replay_server.model.evidence import Outcome, TestRun
from proof_replay_server.model.outline import Outline
from proof_replay_server.model.trees import FileState, apply_delta
from proof_replay_server.workspace.spool import Ending


def submit_trial(
    ledger: Ledger,
    workspace: WorkspaceFiles,
    trial_id: str,
    ending: Ending,
    chunks: Iterable[Chunk],
    *,
    seconds: float,
    timed_out: bool,
    rewritten: Iterable[str] = (),
    reports: Sequence[Report] = (),
    started_early: bool = False,
) -> None:
    try:
        trial = ledger.blobs.get_value(trial_id, Trial)
    except (LedgerDamaged, DecodeError) as error:
        raise NotFound(f"there is no trial {trial_id[:64]!r}") from error
    run, key = load_run(ledger, trial.run_id), TRIAL_PREFIX + trial_id[:24]
    tree, is_today = apply_delta(run.baseline, trial.tree), trial.step is TrialKind.TODAY
    command = Command(
        started=TestStarted(key, shlex.join(trial.argv), trial.argv, trial.cwd, "challenge", ""),
        started_ns=time.time_ns() - int(seconds * 1e9),
        ended_ns=time.time_ns(),
        exit_code=ending.exit_code,
        interruption=ending.interruption,
        baseline=run.baseline,
        before=tree,
        # The client has put these files in place. What the recorder saw loaded still outranks them.
        after={path: FileState(digest, 0) for path, digest in tree.items()},
        languages=workspace.languages,
    )
    outline = workspace.index.outline if is_today else lambda _path, _digest: Outline()
    recording = read_recording(chunks, 0)
    found = read_test_runs(recording, command, outline, lambda _: True)
    runs = tuple(_brief(entry.test_run, trial) if trial.step is TrialKind.MUTANT else entry.test_run for entry in found)
    result = TrialResult(
        runs, seconds, timed_out, tuple(sorted(path for path in rewritten if path in tree)), started_early
    )
    summary = f"{trial.step}{', again' if trial.is_rerun else ''}: {command.started.command}"
    completed = TrialCompleted(summary, trial_id, ledger.blobs.put_value(result))
    if trial.probes and runs:
        probed = probed_in_source(recording, runs, trial.probes, sorted(reports, key=lambda own: own.at_microseconds))
        results = tuple(result for own in runs for result in own.results)
        measured = replace(runs[0], tree=trial.tree, results=results, probed=probed, blind_spots=())
        completed = replace(completed, measured_blob=ledger.blobs.put_value(measured))
    # A pass against snapshots that were updated in the copy says nothing about the ones in the workspace.
    is_evidence = is_today and not updated_snapshots(result)
    with ledger.database.writing():
        if not ledger.events.get(FACT_ID_PREFIX + key):
            if is_evidence and not ledger.events.get(f"{FACT_ID_PREFIX}{key}_completed"):
                store_test_runs(ledger, run.id, command, found, "completed")
            status = "failed" if result.failures or timed_out else "passed"
            ledger.events.append(new_fact(run.id, EventType.TRIAL_COMPLETED, status, completed, key))


def _brief(run: TestRun, trial: Trial) -> TestRun:
    """Keeps only what a mutant's result needs, since a challenge may store hundreds of them."""
    results = tuple(result for result in run.results if result.outcome is not Outcome.SKIPPED)
    loaded = run.loaded.intersection(trial.tree)
    return replace(run, results=results, loaded=loaded, loaded_with={}, probed={}, run_directly=frozenset())
