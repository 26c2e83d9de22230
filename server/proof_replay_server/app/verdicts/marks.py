"""Use case: the open run's findings, each at its line, for an editor."""

from proof_replay_server.app.state.observations import Observations
from proof_replay_server.app.verdicts.advice import Adviser
from proof_replay_server.app.verdicts.comparer import Comparer
from proof_replay_server.app.verdicts.facts import judge
from proof_replay_server.model.facts import Advice
from proof_replay_server.model.marks import MarkedFile, Marks
from proof_replay_server.model.trees import content_hash
from proof_replay_server.proof.marks import marks_of


def current_marks(comparer: Comparer, adviser: Adviser, observations: Observations, run_id: str) -> Marks:
    comparison = comparer.as_watched(run_id)
    judgement = judge(comparison)
    # A quick look is good enough to say what is missing, but not that nothing is.
    so_far = judgement.verdict(Advice())
    if so_far.passed or so_far.proven:
        comparison = comparer.now(comparison.run.id, may_be_closed=True)
        judgement = judge(comparison)
    facts, now = judgement.assessment.facts, comparison.now
    advice = adviser.advise(comparison, judgement.assessment)
    verdict = judgement.verdict(advice)
    observations.catch_up()
    paths = {
        *(statement.file for statement in facts.statements if statement.file in facts.measured_files),
        *(test.file for test in facts.failed_tests),
        *(shortcut.file for shortcut in verdict.shortcuts),
        *(changed.file for changed in verdict.changed_expectations),
    }
    files = {}
    for path in (path for path in paths if path in now):
        if parsed := comparison.sources.parsed(path, now[path]):
            functions, observed = comparison.index.outline_in(path, now).nodes, observations.of_file(path, now)
            files[path] = MarkedFile(_text_hash(parsed.text), functions, frozenset(observed))
        elif (content := comparison.sources.read_blob(now[path])) is not None:
            files[path] = MarkedFile(
                _text_hash(content.decode("utf-8-sig", errors="replace").encode()), (), frozenset()
            )
    return marks_of(judgement.assessment.history, verdict, advice, files)


def _text_hash(text: bytes) -> str:
    """An editor may show a file with other line ends than it has on disk."""
    return content_hash(text.replace(b"\r\n", b"\n"))
