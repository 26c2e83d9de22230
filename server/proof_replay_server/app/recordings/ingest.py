"""Use case: turn a recording into evidence, once, whether it is sent or left in the spool."""

import dataclasses
import logging
import shlex
import time
from collections.abc import Container, Iterable
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from proof_replay_hook.masking import masked_words
from proof_replay_server.app.recordings.audits import Audits
from proof_replay_server.app.recordings.ownership import Owners
from proof_replay_server.app.recordings.stored import completed_event, started_event, store_test_runs
from proof_replay_server.app.recordings.unbegun import late_start
from proof_replay_server.app.runs.run import Run, load_run, look_now, new_fact, seconds_of, snapshot_now
from proof_replay_server.app.state.files import WorkspaceFiles
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.app.state.locks import NamedLocks
from proof_replay_server.changes.tool_output import is_in_build_folder
from proof_replay_server.changes.versions import Versions
from proof_replay_server.commands.command_words import possible_programs
from proof_replay_server.evidence.assembly import Command, read_test_runs
from proof_replay_server.evidence.recording import Chunk, Recording, read_recording
from proof_replay_server.model.errors import BadInput, LedgerDamaged, NotFound
from proof_replay_server.model.events import (
    FACT_ID_PREFIX,
    Event,
    EventType,
    TestCompleted,
    TestRunSummary,
    TestStarted,
)
from proof_replay_server.model.evidence import COMMAND_RUNNER, TestRun
from proof_replay_server.model.file_clock import FileClock
from proof_replay_server.model.session_events import TestsCorrected
from proof_replay_server.model.trees import Snapshot, apply_delta
from proof_replay_server.workspace.installed import programs_among
from proof_replay_server.workspace.spool import AmbientStart, Ending, ShellCall, SpooledRecording, spooled_recordings
from proof_replay_server.workspace.watched_tree import Look, missed_in

log = logging.getLogger(__name__)

# A client makes its folder a moment before it locks it.
_UNCLAIMED_FOLDER_NS = 60 * 10**9
# A runner in an agent's shell can hold no lock. After this long with no word, it is taken to have been killed.
_SILENT_RUNNER_NS = 3600 * 10**9
# How long the rest of an agent's command is taken to go on after its runner, if nothing tells when it has ended.
_REST_OF_COMMAND_NS = 600 * 10**9


class Ingester:
    def __init__(self, ledger: Ledger, workspace: WorkspaceFiles, owners: Owners) -> None:
        self.owners = owners
        self._ledger = ledger
        self._workspace = workspace
        # One for each recording, which must be stored once whether its client sends it or the daemon collects it.
        self.locks = NamedLocks()
        self.audits = Audits()

    def submit_recording(
        self, recording_id: str, ending: Ending, chunks: Iterable[Chunk], size: int
    ) -> list[TestRunSummary]:
        spooled = SpooledRecording(self._workspace.state.spool, recording_id)
        self._begin_late(spooled)
        completed = self._store_recording(recording_id, ending, chunks, size, None)
        spooled.remove()
        return [stored.summary for stored in completed.data(TestCompleted).test_runs]

    def collect_spool(
        self, ended_call: str = "", *, of_runs: Container[str] | None = None, until_ns: int = 0, watched_run: str = ""
    ) -> None:
        """Stores the recordings whose client is gone, and the finished passes of runners in watch mode.

        `ended_call` is an agent's command that has ended, with all that it started. A hook gives `of_runs`, so that
        it does not wait while a large recording of another session is stored. One that is handled late gives
        `until_ns`, since the runners that started after it was fired belong to later calls. The recordings of
        `watched_run` are tied to the files as the watcher has them, and audited afterwards.
        """
        if not ended_call:
            self.audits.finish(of_runs)
        for spooled in spooled_recordings(self._workspace.state.spool):
            # Another call may collect it first. A broken chain is reported by the calls that use its run.
            with suppress(FileNotFoundError, LedgerDamaged, NotFound):
                ambient, started = spooled.ambient_start(), started_event(self._ledger, spooled.id)
                run_id = ambient.call.run_id if ambient else started.run_id if started else ""
                if run_id and of_runs is not None and run_id not in of_runs:
                    continue
                clock = self._workspace.state.file_clock()
                if ambient and until_ns and not started and spooled.started_ns(clock) > until_ns:
                    continue
                ended_ns = spooled.last_written_ns(clock)
                idle_ns = time.time_ns() - ended_ns
                if ambient:
                    started = started or self._adopt(spooled, ambient, clock)
                    # Version 0.5.0 noted no owner.
                    owner = (started and started.data(TestStarted).tool_use_id) or ambient.call.tool_use_id
                    has_call_ended = owner == ended_call and not self.owners.has_rival(run_id, ended_call)
                    is_over = spooled.has_ending() or has_call_ended or idle_ns > _SILENT_RUNNER_NS
                    # In `node --test && prettier --check .`, Prettier fails if a file goes after it has listed it.
                    may_remove = has_call_ended or idle_ns > _REST_OF_COMMAND_NS
                else:
                    is_over = may_remove = spooled.is_abandoned()
                    if is_over:
                        # With no open and sound run it belongs nowhere, and is removed below.
                        with suppress(NotFound, BadInput, LedgerDamaged):
                            self._begin_late(spooled)
                if not is_over:
                    self._collect_passes(spooled)
                elif started_event(self._ledger, spooled.id):
                    if not completed_event(self._ledger, spooled.id):
                        may_watch = run_id == watched_run and not spooled.finished_passes()
                        self._store_left(spooled, ended_ns, may_watch=may_watch)
                    if may_remove:
                        spooled.remove()
                elif idle_ns > _UNCLAIMED_FOLDER_NS:
                    spooled.remove()

    def is_recording(self) -> bool:
        self.collect_spool()
        return any(
            not completed_event(self._ledger, spooled.id) for spooled in spooled_recordings(self._workspace.state.spool)
        )

    def _store_left(self, spooled: SpooledRecording, ended_ns: int, *, may_watch: bool) -> None:
        try:
            self._store_recording(
                spooled.id, spooled.ending(), spooled.chunks(), spooled.size(), ended_ns, may_watch=may_watch
            )
        except (LedgerDamaged, NotFound) as error:
            # Its run is damaged or collected, which is for good. Left there, it would pass for a test run for ever.
            log.warning("the recording %s is dropped: %s", spooled.id, error)
            spooled.remove()

    def _store_recording(
        self,
        recording_id: str,
        ending: Ending,
        chunks: Iterable[Chunk],
        size: int,
        ended_ns: int | None,
        *,
        may_watch: bool = False,
    ) -> Event:
        event = started_event(self._ledger, recording_id)
        if event is None:
            raise NotFound(f"no recording {recording_id} was begun")
        recording = read_recording(chunks, size)
        with self.locks.holding(recording_id):
            completed = completed_event(self._ledger, recording_id)
            if completed is None:
                run, ended_ns = load_run(self._ledger, event.run_id), ended_ns or time.time_ns()
                is_watched = may_watch and event.data(TestStarted).is_ambient
                look = look_now(self._ledger, self._workspace, run) if is_watched else self._read_files(run)
                command = self._command(event, run, look.snapshot, ending, ended_ns)
                self._store_passes(event.run_id, recording, command)
                rest = read_test_runs(recording, command, self._workspace.index.outline, lambda pass_key: not pass_key)
                rest = [found._replace(test_run=self._with_programs(command, found.test_run)) for found in rest]
                completed = store_test_runs(self._ledger, event.run_id, command, rest, "completed")
                if look.watched_ns:
                    self.audits.start(run.id, partial(self._audit, run, look, recording, command, completed))
        return completed

    def _begin_late(self, spooled: SpooledRecording) -> None:
        if start := spooled.unbegun_start():
            with self.locks.holding(spooled.id):
                if not started_event(self._ledger, spooled.id):
                    self._ledger.events.append(late_start(self._ledger, self._workspace, spooled, start))

    def _read_files(self, run: Run) -> Look:
        return Look(snapshot_now(self._ledger, self._workspace, run))

    def _audit(self, run: Run, look: Look, recording: Recording, command: Command, completed: Event) -> None:
        """Reads the recording again if the disk shows a write that the watcher had missed by then."""
        missed = missed_in(self._workspace.root, look.snapshot, self._read_files(run).snapshot, look.watched_ns)
        if not missed:
            return
        truth = dataclasses.replace(command, after=apply_delta(look.snapshot, missed))
        again = read_test_runs(recording, truth, self._workspace.index.outline, lambda pass_key: not pass_key)
        blobs = {
            stored.blob: blob
            for stored, found in zip(completed.data(TestCompleted).test_runs, again, strict=True)
            if (blob := self._ledger.blobs.put_value(self._with_programs(truth, found.test_run))) != stored.blob
        }
        if blobs:
            corrected = TestsCorrected(summary=f"the watcher had missed a write to {min(missed)}", blobs=blobs)
            self._ledger.events.append(new_fact(run.id, EventType.TESTS_CORRECTED, "observed", corrected))

    def _adopt(self, spooled: SpooledRecording, ambient: AmbientStart, clock: FileClock) -> Event | None:
        call, agent_id = ambient.call, ""
        if owner := self.owners.of(call.run_id, ambient.argv, ambient.cwd, spooled.started_ns(clock)):
            use, run_id, agent_id = owner.use, owner.cycle.run_id, owner.use.agent_id
            last_known = call.tree_blob if run_id == call.run_id else self._ledger.blobs.put_value({})
            call = ShellCall(run_id, use.tool_use_id, use.label, use.tree_blob or last_known)
        argv = masked_words(ambient.argv)
        label = call.command or shlex.join(argv)
        started = TestStarted(
            spooled.id, label, argv, ambient.cwd, "", call.tree_blob, True, call.tool_use_id, agent_id
        )
        with self.locks.holding(spooled.id):
            is_ours = call.run_id.startswith("run_") and self._ledger.events.has_run(call.run_id)
            if is_ours and not started_event(self._ledger, spooled.id):
                key = f"{spooled.id}_started"
                self._ledger.events.append(new_fact(call.run_id, EventType.TEST_STARTED, "running", started, key))
            return started_event(self._ledger, spooled.id)

    def _collect_passes(self, spooled: SpooledRecording) -> None:
        with self.locks.holding(spooled.id):
            passes = spooled.finished_passes()
            if passes > spooled.collected_passes() and (event := started_event(self._ledger, spooled.id)):
                recording = read_recording(spooled.chunks(), spooled.size(), is_growing=True)
                run, now_ns = load_run(self._ledger, event.run_id), time.time_ns()
                command = self._command(event, run, self._read_files(run).snapshot, Ending(), now_ns)
                self._store_passes(event.run_id, recording, command)
                spooled.note_collected(passes)

    def _command(self, event: Event, run: Run, after: Snapshot, ending: Ending, ended_ns: int) -> Command:
        started = event.data(TestStarted)
        versions = Versions([run.baseline], self._ledger.blobs.get)
        return Command(
            started=started,
            started_ns=int(seconds_of(event) * 1e9),
            ended_ns=ended_ns,
            exit_code=ending.exit_code,
            interruption=ending.interruption,
            baseline=run.baseline,
            before=apply_delta(run.baseline, self._ledger.delta(started.tree_blob)),
            after=after,
            languages=self._workspace.languages,
            is_built=lambda path: is_in_build_folder(path, versions),
            clock=self._workspace.state.file_clock(),
            scanned_ns=time.time_ns(),
        )

    def _with_programs(self, command: Command, run: TestRun) -> TestRun:
        search_path = SpooledRecording(self._workspace.state.spool, command.started.recording_id).search_path()
        if run.runner != COMMAND_RUNNER or search_path is None:
            return run
        words = possible_programs(run.argv, run.cwd, command.before, self._workspace.sources.read_blob)
        return replace(run, programs=programs_among(words, search_path, self._workspace.root / run.cwd))

    def _store_passes(self, run_id: str, recording: Recording, command: Command) -> None:
        def is_new(key: str) -> bool:
            return bool(key) and not self._ledger.events.get(f"{FACT_ID_PREFIX}{command.started.recording_id}_{key}")

        for found in read_test_runs(recording, command, self._workspace.index.outline, is_new):
            store_test_runs(self._ledger, run_id, command, [found], found.pass_key)
