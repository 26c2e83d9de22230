"""The `challenge` command."""

import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click

from proof_replay.cli.options import budget_option, json_option, mutate_option, root_option, run_option
from proof_replay.cli.output import styled
from proof_replay.cli.runs import NOT_PROVEN
from proof_replay.conversion import to_json
from proof_replay.errors import ProofReplayError
from proof_replay.types import Challenge, FailingTest, Measurement, Progress
from proof_replay.wording import edit_of, name_of, one_line
from proof_replay.workspace import Workspace

_STEPS = {
    "today": "Today's tests on today's code",
    "old-code": "Today's tests on the old code",
    "old-tests": "The old tests on today's code",
    "control": "The same tests where they should pass",
    "measure": "Today's tests with probes in the source",
}
_MOST_LISTED = 20


@click.command(context_settings={"allow_interspersed_args": False})
@mutate_option
@click.option("--measure", is_flag=True, help="Measure what the recorder cannot see, with probes in the copy's source.")
@budget_option
@json_option
@run_option
@root_option
@click.argument("command", nargs=-1, type=click.UNPROCESSED)
def challenge(
    mutate: bool, measure: bool, budget: float, as_json: bool, run_id: str, root: str | None, command: tuple[str, ...]
) -> None:
    """Try the tests on the old code, in a scratch copy. COMMAND defaults to the last one that passed.

    Exit 0 if they detect the change, no mutant survives and all that was to be measured ran; 2 if not; 1 on an error.
    """
    workspace = Workspace(root)
    cwd = workspace.root if root else Path.cwd()
    with shown_progress() as show:
        found = workspace.challenge(
            command, cwd=cwd, run_id=run_id, mutate=mutate, measure=measure, budget_seconds=budget, on_progress=show
        )
    click.echo(to_json(found) if as_json else "\n".join(_lines(found)))
    if found.problem:
        raise ProofReplayError(found.problem, "challenge-failed")
    is_unseen = found.measurement and (found.measurement.unrun or found.measurement.unmeasured)
    sys.exit(0 if found.detects and not (found.mutants_in("survived") or is_unseen) else NOT_PROVEN)


@contextmanager
def shown_progress() -> Iterator[Callable[[Progress], None]]:
    with ExitStack() as stack:
        bar = None

        def show(progress: Progress) -> None:
            nonlocal bar
            if not progress.mutants_total:
                click.echo(f"{_STEPS[progress.step]}: {one_line(shlex.join(progress.command), 120)}", err=True)
                return
            bar = bar or stack.enter_context(
                click.progressbar(length=progress.mutants_total, label="Mutants", show_pos=True, file=sys.stderr)
            )
            bar.update(progress.mutants_done - bar.pos)

        yield show


def _lines(found: Challenge) -> Iterator[str]:
    if found.detects:
        yield f"{styled('✓', 'green')} The tests detect the change. These fail on the old code, and pass now:"
        yield from _tests(found.detecting_tests)
    elif not found.problem:
        yield f"{styled('✗', 'red')} The tests do not detect the change: none fails on the old code and passes now."
    if found.broken_tests:
        yield f"{styled('!', 'yellow')} Old tests fail on the new code. Check that this change in behaviour is meant:"
        yield from _tests(found.broken_tests)
    elif found.old_tests_problem:
        yield f"{styled('!', 'yellow')} Whether the old tests pass on the new code could not be told."
    elif not found.problem:
        yield f"{styled('✓', 'green')} No old test fails on the new code."
    if found.measurement:
        yield from _measurement(found.measurement)
    if found.mutated:
        yield from _mutants(found)
    yield from (f"{styled('Flaky:', 'yellow')} {one_line(test)} proves nothing" for test in found.flaky_tests)
    yield from (f"{styled('Note:', 'yellow')} {one_line(note)}" for note in found.notes)


def _tests(tests: Sequence[FailingTest]) -> Iterator[str]:
    for test in tests[:_MOST_LISTED]:
        yield f"    {one_line(name_of(test))}: {one_line(' '.join(test.message.split()), 90)}"
    if len(tests) > _MOST_LISTED:
        yield f"    and {len(tests) - _MOST_LISTED} more: see --json"


def _measurement(found: Measurement) -> Iterator[str]:
    mark = styled("✗", "red") if found.unrun else styled("!", "yellow") if found.unmeasured else styled("✓", "green")
    total = found.ran + len(found.unrun) + len(found.unmeasured)
    yield f"{mark} Changed statements that ran with probes in the source: {found.ran} of {total}."
    for places, state in ((found.unrun, "never ran"), (found.unmeasured, f"could not be measured: {found.reason}")):
        more = f" and {len(places) - _MOST_LISTED} more" if len(places) > _MOST_LISTED else ""
        yield from [f"    {one_line(', '.join(places[:_MOST_LISTED]))}{more} {one_line(state)}"] if places else ()


def _mutants(found: Challenge) -> Iterator[str]:
    caught, survived, invalid, untried = map(found.mutants_in, ("caught", "survived", "invalid", "untried"))
    mark = styled("✗", "red") if survived else styled("!", "yellow") if untried or not caught else styled("✓", "green")
    counts = [f"{len(caught)} caught", f"{len(survived)} survived"]
    counts += [f"{len(invalid)} did not compile"] if invalid else []
    counts += [f"{len(untried)} not tried, as {one_line(untried[0].detail)}"] if untried else []
    yield f"{mark} Mutants: {', '.join(counts)}."
    yield from (f"    {one_line(f'{m.file}:{m.line}')}  {one_line(edit_of(m))}" for m in survived)
