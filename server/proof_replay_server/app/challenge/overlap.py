"""Lets a mutant's runner start while the trial before it runs, and says when such a trial can be believed.

Most of a short trial is the start of its runner. The recorder holds an early runner before any of the project's code,
so two trials' tests never run at once. What is left to clash is the runners' own work, and a runner may have read a
file before the mutant was in place. So only a plain result stands, and any other mutant is tried again alone.
"""

import re

from proof_replay_server.app.challenge.trials import Trials, Wanted, has_broken_off, patience
from proof_replay_server.model.challenge import TrialKind, TrialResult
from proof_replay_server.model.trees import Delta

Argv = tuple[str, ...]

# Playwright starts the project's servers before it runs any of its code, and Bun and Deno have little start to hide.
_RUNNERS = frozenset({"node:test", "vitest", "jest", "mocha", "ava"})
# With fewer mutants, or longer trials, it saves no more than its own control costs.
_FEWEST_MUTANTS = 3
_MOST_SECONDS = 30
# Another runner's start takes a share of the processor.
_TOO_SLOW = re.compile(r"time(d)?[ -]?out", re.IGNORECASE)


class Doubtful(Exception):
    """The overlap may be why a trial ended as it did."""


class Overlap:
    def __init__(self, trials: Trials, today: TrialResult, mutants: int, *, is_possible: bool) -> None:
        self._trials = trials
        self._today = today
        self.is_on = is_possible and mutants >= _FEWEST_MUTANTS
        self.is_checked = False

    def suits(self, control: TrialResult) -> bool:
        is_known = all(run.runner in _RUNNERS for run in control.test_runs)
        return self.is_on and is_known and not control.failures and control.seconds < _MOST_SECONDS

    def require_plain(self, result: TrialResult, tree: Delta, control: TrialResult) -> None:
        """Either a test failed, or all passed. And what the tests loaded was the trial's own files."""
        baseline = self._trials.run.baseline
        wanted = {path: digest for path, digest in tree.items() if baseline.get(path) != digest}
        if result.timed_out or any(run.tree != wanted or run.stale_builds for run in result.test_runs):
            raise Doubtful
        if any(not test.is_named or _TOO_SLOW.search(own.message) for test, own in result.failures.items()):
            raise Doubtful
        if not result.failures and (has_broken_off(result) or not control.passes <= result.passes):
            raise Doubtful

    def require_harmless(self, argv: Argv, control: TrialResult, following: Argv) -> None:
        """Before the first failure counts, today's files must pass in a trial that overlaps at both ends."""
        if self.is_checked:
            return
        trials = self._trials
        try:
            result = trials.result(TrialKind.CONTROL, trials.now, argv, patience(self._today), overlaps=True)
        except Wanted as wanted:
            wanted.following = following or argv
            raise
        self.is_checked = True
        if result.failures or not result.started_early or not control.passes <= result.passes:
            self.is_on = False
            raise Doubtful
