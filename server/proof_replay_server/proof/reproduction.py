"""Did a test fail while the source was the baseline's?"""

import posixpath
import re

from proof_replay_server.model.challenge import PastChallenge
from proof_replay_server.model.changes import FalseStart, Lack
from proof_replay_server.model.evidence import NOT_RUNNABLE, Outcome
from proof_replay_server.proof.finding import Finding, run_tests
from proof_replay_server.proof.history import History, Sighting
from proof_replay_server.proof.wording import some

_FALSE_STARTS = {
    Lack.INSTALLATION: "`{name}` was not installed then",
    Lack.SCRIPT: "before any of the project's code ran: {name} did not exist",
    Lack.UNKNOWN: "before any of the project's code ran",
}
RUN_A_CHALLENGE = "Run `proof-replay challenge`, which tries today's tests on the old code."
_THEN = ", and then `proof-replay challenge`."
_GET_IT_STARTED = "Make sure that the command can start: its output says which program, script or option is wrong."


def reproductions(history: History) -> list[Sighting]:
    return [failure for failure in history.failures if not objection(history, failure)]


def check_reproduction(history: History, found: list[Sighting], challenge: PastChallenge | None) -> Finding:
    facts = history.facts
    if found:
        tests = some(failure.result.test for failure in found)
        where = " in a challenge" if all(failure.run.is_challenge for failure in found) else ""
        return Finding(True, f"{tests} failed on the original source{where}", test_run_id=found[0].run.id)
    detail, first = "no test has failed" if facts.test_runs else "no test has run", ""
    if history.failures:
        flaky = (own for own in history.failures if own.result.test in history.flaky)
        failure = next(flaky, None) or history.failures[-1]
        detail = f"{failure.result.test} failed, but {objection(history, failure)}"
        if (start := _false_start(history, failure)) and start.lack is Lack.UNKNOWN:
            has_started_since = any(not history.why_not_passed(run) for run in history.fresh_runs[-1:])
            first = "" if has_started_since else f"{_GET_IT_STARTED} "
        elif failure.result.test in history.flaky and history.trees.changed_files():
            step = run_tests("Find out why its result varies. Then change the test so that it does not, run", _THEN)
            return Finding(False, detail, step)
    elif unstarted := [why for run in facts.test_runs[-1:] for why in run.unfinished if why.endswith(NOT_RUNNABLE)]:
        first = f"{unstarted[0].capitalize()}, which is no reproduction. Install what is missing. "
    if not history.trees.changed_files():
        return Finding(False, detail, run_tests(f"{first}Write a test that fails because of the bug, and run"))
    if (challenge and not challenge.challenge.problem) or history.tests_passed_on_old_code():
        step = run_tests(f"{first}Write a test that the old code fails, run", _THEN)
        return Finding(False, detail, step)
    return Finding(False, detail, first + RUN_A_CHALLENGE)


def objection(history: History, failure: Sighting) -> str:
    run, result = failure
    failed = history.facts.failed_tests[result.test]
    if run.stale_builds:
        return f"the build of {some(run.stale_builds)} was out of date"
    if departures := history.trees.departures_from_baseline(run):
        return f"only after {some(departures)} had changed"
    if start := _false_start(history, failure):
        return _FALSE_STARTS[start.lack].format(name=start.name)
    if result.load_error and not _blames_the_change(history, failure):
        return "only to load, with an error that names no changed module"
    if failed.blames[run.id].is_about_a_snapshot and not failed.has_snapshot:
        return "only for lack of a snapshot"
    if run.id in failed.reached_no_test_file:
        return "before it reached a test file"
    sightings = history.sightings(result.test)
    # A challenge's trials are not ordered among the other test runs, so a pass in one always counts as later.
    position = sightings.index(failure)
    for later in (*(seen for seen in sightings[:position] if seen.run.is_challenge), *sightings[position + 1 :]):
        is_same = failed.code_in[run.id] <= failed.code_in[later.run.id] and not history.trees.product_differences(
            run.tree, later.run.tree
        )
        is_same = is_same and not history.differing_variables(run, later.run)
        if is_same and later.result.outcome is Outcome.PASSED and not later.run.stale_builds:
            return "it then passed on the same source"
    return "it is flaky: it has both failed and passed on the same files" if result.test in history.flaky else ""


def _false_start(history: History, failure: Sighting) -> FalseStart | None:
    run, result = failure
    start = history.facts.failed_tests[result.test].false_starts.get(run.id)
    # `node -e` loads nothing of the project if the module that it asks for is the one to be added.
    if start and start.lack is Lack.UNKNOWN and result.load_error and _blames_the_change(history, failure):
        return None
    return start


def _blames_the_change(history: History, failure: Sighting) -> bool:
    blame = history.facts.failed_tests[failure.result.test].blames[failure.run.id]
    for path in history.trees.changed_files():
        # A module that does not exist yet is named as it was imported.
        is_missing = any(module.endswith(f"/{posixpath.splitext(path)[0]}") for module in blame.modules)
        is_mentioned = re.search(rf"(?<![\w.-]){re.escape(path)}\b", blame.load_error)
        if is_missing or is_mentioned or blame.names & history.facts.exports.get(path, frozenset()):
            return True
    return False
