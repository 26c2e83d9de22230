"""Use case: a run's verdict with its diff, for a reviewer."""

from collections.abc import Iterator
from itertools import islice

from msgspec import convert, to_builtins
from msgspec.structs import replace

from proof_replay_hook.masking import holds_secrets
from proof_replay_server.app.runs.comparison import Comparison
from proof_replay_server.app.runs.run import Run
from proof_replay_server.app.verdicts.advice import Adviser
from proof_replay_server.app.verdicts.comparer import Comparer
from proof_replay_server.app.verdicts.facts import judge
from proof_replay_server.ledger.blobs import hash_of_value
from proof_replay_server.model.diffs import LineDiff
from proof_replay_server.model.events import Event, EventType
from proof_replay_server.model.limits import MAX_REPORT_LINE_CHARACTERS, MAX_REPORT_LINES
from proof_replay_server.model.report import FileDiff, Report, Reviewed
from proof_replay_server.model.session_events import StopSeen
from proof_replay_server.model.trees import FileKind
from proof_replay_server.model.verdict import Verdict
from proof_replay_server.proof.judgement import Judgement
from proof_replay_server.proof.report import report_of

_LOCK_FILES = ("package-lock.json", "pnpm-lock.yaml", "yarn.lock")
_STOPS = (EventType.STOP_BLOCKED, EventType.AGENT_STOPPED)


def build_report(comparer: Comparer, adviser: Adviser, run_id: str, *, with_prompts: bool, at_seq: int) -> Report:
    comparison = comparer.at_event(run_id, at_seq) if at_seq else comparer.now(run_id, may_be_closed=True)
    judgement = judge(comparison)
    # The graph knows only the files as they are now, so it has no advice about the past.
    verdict = judgement.verdict() if at_seq else adviser.verdict(comparison, judgement)
    diffs, tree_hash = tuple(_diffs(comparison)), hash_of_value(comparison.now)
    return report_with(diffs, tree_hash, comparison, judgement, verdict, with_prompts=with_prompts)


def report_with(
    diffs: tuple[FileDiff, ...],
    tree_hash: str,
    comparison: Comparison,
    judgement: Judgement,
    verdict: Verdict,
    *,
    with_prompts: bool,
) -> Report:
    stop = last_stop(comparison.run)
    reviewed = Reviewed(
        tree_hash=tree_hash,
        baseline_hash=comparison.run.started.baseline_blob,
        diffs=diffs,
        proof_lines=stop.data(StopSeen).proof_lines if stop else (),
    )
    report = report_of(judgement.assessment, verdict, reviewed, with_prompts=with_prompts)
    return convert(_fit_to_share(to_builtins(report), f"{comparison.root}/"), Report)


def last_stop(run: Run) -> Event | None:
    return next((event for event in reversed(run.events) if event.type in _STOPS), None)


def is_generated(path: str, kind: FileKind) -> bool:
    return kind is FileKind.GENERATED or path.endswith(_LOCK_FILES)


def changed_files(comparison: Comparison) -> Iterator[FileDiff]:
    """Without their lines."""
    kind_of = comparison.classifier.kind
    own = (path for path in comparison.delta if path not in comparison.others_changes)
    for path in sorted(own, key=lambda path: list(FileKind).index(kind_of(path))):
        before, after = comparison.run.baseline.get(path), comparison.delta[path]
        yield FileDiff(path, kind_of(path), "deleted" if not after else "modified" if before else "added")


def _diffs(comparison: Comparison) -> Iterator[FileDiff]:
    room = MAX_REPORT_LINES
    for diff in changed_files(comparison):
        before, after = comparison.run.baseline.get(diff.path), comparison.delta[diff.path]
        if is_generated(diff.path, diff.kind):
            yield replace(diff, omitted="it is generated")
            continue
        old, new = (comparison.sources.read_blob(digest) if digest and room else b"" for digest in (before, after))
        if old is None or new is None or holds_secrets(diff.path):
            yield replace(diff, omitted="it is binary, large or secret")
            continue
        lines = tuple(
            replace(line, text=line.text[:MAX_REPORT_LINE_CHARACTERS])
            for line in islice(LineDiff(old, new).lines(), room)
        )
        room -= len(lines)
        yield replace(diff, lines=lines, omitted="" if room else f"a report has at most {MAX_REPORT_LINES:,} lines")


def _fit_to_share(value: object, root: str) -> object:
    """Without this machine's paths."""
    if isinstance(value, str):
        return value.replace(root, "")
    if isinstance(value, dict):
        return {key: _fit_to_share(inner, root) for key, inner in value.items()}
    return [_fit_to_share(inner, root) for inner in value] if isinstance(value, list | tuple) else value
