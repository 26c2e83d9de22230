"""Use case: fix what a challenge is about, which is the files as they are and one command."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from proof_replay_hook.masking import has_mask, masked_words, without_tags
from proof_replay_server.app.runs.comparison import Comparison
from proof_replay_server.app.runs.run import run_in_progress
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.app.verdicts.comparer import Comparer
from proof_replay_server.app.verdicts.facts import gather_facts
from proof_replay_server.commands.package_scripts import scripts_behind
from proof_replay_server.commands.snapshot_updates import without_snapshot_updates
from proof_replay_server.model.challenge import Challenge, ChallengePlan
from proof_replay_server.model.commands import PACKAGE_MANAGERS
from proof_replay_server.model.errors import BadInput, NotFound
from proof_replay_server.model.trees import Tree
from proof_replay_server.proof.assessment import Assessment


class Begun(NamedTuple):
    challenge_id: str
    files: Tree


def begin_challenge(
    ledger: Ledger,
    comparer: Comparer,
    run_id: str,
    argv: Sequence[str],
    cwd: str,
    *,
    mutate: bool,
    measure: bool = False,
) -> Begun:
    comparison = comparer.now(run_in_progress(ledger, run_id), may_be_closed=True)
    if not argv:
        argv, cwd = _last_passing_command(comparison)
        argv = without_snapshot_updates(argv, scripts_behind(tuple(argv), cwd, comparison.now, ledger.blobs.get))
    if any(map(has_mask, argv)):
        raise BadInput(
            f"`{without_tags(shlex.join(argv))}` cannot be repeated, since its secret was not stored: "
            "set the secret in the environment, and name the command, as in `proof-replay challenge -- npm test`"
        )
    if cwd.partition("/")[0] == ".." or cwd.startswith("/"):
        raise BadInput("the command's folder is outside the workspace, so it cannot be run in a copy")
    if masked_words(argv) != tuple(argv):
        raise BadInput("the command holds a secret, and a challenge stores its command: set it in the environment")
    plan = ChallengePlan(
        run_id=comparison.run.id,
        now=comparison.delta,
        argv=tuple(argv),
        cwd=cwd,
        mutate=mutate,
        measure=measure,
        epoch=sum(_has_gone_wrong(past.challenge) for past in comparison.challenges),
    )
    return Begun(ledger.blobs.put_value(plan), comparison.now)


def _has_gone_wrong(challenge: Challenge) -> bool:
    return bool(challenge.problem or (challenge.measurement and challenge.measurement.unmeasured))


def _last_passing_command(comparison: Comparison) -> tuple[Sequence[str], str]:
    history = Assessment(gather_facts(comparison)).history
    for run in reversed(comparison.test_runs):
        if not run.is_challenge and not history.why_not_passed(run):
            # In an agent's shell, `argv` is the runner's own, without the build that the script may do first.
            is_package_script = run.command.partition(" ")[0] in PACKAGE_MANAGERS and not run.cwd
            is_one_step = not set(run.command) & set(";&|<>$`\n") and len(run.command) < 300
            return shlex.split(run.command) if is_package_script and is_one_step else run.argv, run.cwd
    raise NotFound("no test command has passed in this run: name one, as in `proof-replay challenge -- npm test`")
