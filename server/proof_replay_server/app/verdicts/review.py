"""Use case: a run as the dashboard shows it. The lines of each file are asked for later, so its size has no cap."""

from collections.abc import Iterator
from functools import lru_cache, partial

from msgspec.structs import replace

from proof_replay_hook.masking import holds_secrets
from proof_replay_server.app.runs.at_event import closing_of, comparison_as_closed, comparison_at
from proof_replay_server.app.runs.comparison import Comparison
from proof_replay_server.app.runs.run import look_now, resolve_run_id, sketch_run, snapshot_now
from proof_replay_server.app.state.files import WorkspaceFiles
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.app.verdicts.advice import Adviser
from proof_replay_server.app.verdicts.comparer import Comparer
from proof_replay_server.app.verdicts.facts import judge
from proof_replay_server.app.verdicts.file_text import NOT_SHOWN, summary_of
from proof_replay_server.app.verdicts.report import changed_files, is_generated, last_stop, report_with
from proof_replay_server.changes.renames import renames
from proof_replay_server.ledger.blobs import hash_of_value
from proof_replay_server.model.events import Event, EventType
from proof_replay_server.model.review import Damage, Review, ReviewedFile
from proof_replay_server.model.session_events import StopSeen
from proof_replay_server.model.trees import FileKind, delta_between, tree_of
from proof_replay_server.proof.assessment import Assessment


class Reviewer:
    def __init__(self, ledger: Ledger, workspace: WorkspaceFiles, comparer: Comparer, adviser: Adviser) -> None:
        self._ledger = ledger
        self._workspace = workspace
        self._comparer = comparer
        self._adviser = adviser
        # An open page asks again after each save, when nearly all files are as they were.
        self._summary = lru_cache(maxsize=16_384)(partial(summary_of, workspace.sources.read_blob))

    def review(self, run_id: str, at_seq: int, *, on_files_now: bool, as_draft: bool) -> Review:
        comparison, changed_since_closing, is_current = self._compare(run_id, at_seq, on_files_now, as_draft)
        judgement = judge(comparison)
        # The graph knows only the files as they are now, so it has no advice about the past.
        verdict = self._adviser.verdict(comparison, judgement) if is_current and not as_draft else judgement.verdict()
        history, closing = judgement.assessment.history, closing_of(comparison.run)
        earlier = [] if history.fresh_runs else [run for run in comparison.test_runs if not run.is_challenge]
        stop, stop_message = _in_words(last_stop(comparison.run))
        diffs, tree_hash = tuple(changed_files(comparison)), "" if as_draft else hash_of_value(comparison.now)
        report = report_with(diffs, tree_hash, comparison, judgement, verdict, with_prompts=True)
        damage = _damage(judgement.assessment)
        named = {own.file for own in damage} | {own.file for own in history.facts.changed_expectations}
        return Review(
            # Whatever reads a draft, it must not find a pass there.
            report=replace(report, verdict=replace(report.verdict, passed=False, proven=False)) if as_draft else report,
            files=tuple(self._files(comparison, named)),
            awaits_tests=not history.fresh_runs,
            changed_since_tests=tuple(history.trees.moved_since(earlier[-1])) if earlier else (),
            closed_at=closing.timestamp if closing else "",
            changed_since_closing=changed_since_closing,
            stop=stop,
            stop_message=stop_message,
            is_unconfirmed=as_draft and verdict.passed,
            damage=damage,
        )

    def _compare(
        self, run_id: str, at_seq: int, on_files_now: bool, as_draft: bool
    ) -> tuple[Comparison, tuple[str, ...], bool]:
        """Also the files that have changed since the run closed, and whether it is set against the present ones."""
        ledger, workspace = self._ledger, self._workspace
        if as_draft:
            run = sketch_run(ledger, resolve_run_id(ledger, run_id, may_be_closed=True))
        else:
            run = self._comparer.run(run_id, may_be_closed=True)
        if at_seq:
            return comparison_at(ledger, workspace, run, at_seq), (), False
        snapshot = look_now(ledger, workspace, run).snapshot if as_draft else snapshot_now(ledger, workspace, run)
        now, closing = tree_of(snapshot), closing_of(run)
        closed = comparison_as_closed(ledger, workspace, run, closing, snapshot) if closing else None
        changed = tuple(delta_between(closed.now, now)) if closed else ()
        if closed and changed and not on_files_now:
            return closed, changed, False
        return Comparison(ledger, workspace, run, now), changed, True

    def _files(self, comparison: Comparison, named: set[str]) -> Iterator[ReviewedFile]:
        """Those that have changed, and those that a finding has `named`."""
        baseline, now, kind_of = comparison.run.baseline, comparison.now, comparison.classifier.kind
        own = [path for path in comparison.delta if path not in comparison.others_changes]
        deleted = {path: baseline[path] for path in own if path not in now}
        old_paths = renames(deleted, {path: now[path] for path in own if path not in baseline}, self._ledger.blobs.get)
        paths = (comparison.delta.keys() | {path for path in named if path in now}) - set(old_paths.values())
        for path in sorted(paths, key=lambda path: (list(FileKind).index(kind_of(path)), path)):
            old, new = baseline.get(old_paths.get(path, path), ""), now.get(path, "")
            file = ReviewedFile(
                path=path,
                kind=FileKind.GENERATED if is_generated(path, kind_of(path)) else kind_of(path),
                change="renamed" if path in old_paths else _change(old, new),
                old_path=old_paths.get(path, ""),
                old_hash=old,
                new_hash=new,
                is_others=path in comparison.delta and path in comparison.others_changes,
            )
            if holds_secrets(path) or holds_secrets(file.old_path):
                yield replace(file, old_hash="", new_hash="", remark=NOT_SHOWN)
            elif file.is_others or file.kind is FileKind.GENERATED:
                yield file
            else:
                yield replace(file, **self._summary(old, new)._asdict())


def _damage(assessment: Assessment) -> tuple[Damage, ...]:
    return (
        *(Damage("broken-import", own.file, own.line, str(own)) for own in assessment.facts.broken_imports),
        *(Damage("lost-test", own.test.file, 0, str(own)) for own in assessment.lost_tests),
    )


def _change(old_hash: str, new_hash: str) -> str:
    return (
        "deleted" if not new_hash else "added" if not old_hash else "unchanged" if old_hash == new_hash else "modified"
    )


def _in_words(stop: Event | None) -> tuple[str, str]:
    if stop is None:
        return "", ""
    seen = stop.data(StopSeen)
    if stop.type == EventType.STOP_BLOCKED:
        return "blocked", seen.message
    return seen.standing or "allowed", seen.summary
