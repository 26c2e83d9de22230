"""The results of one test run, and whether it finished."""

import re
from dataclasses import dataclass, field

from msgspec.structs import replace

from proof_replay_hook.masking import masked
from proof_replay_server.evidence import records
from proof_replay_server.evidence.disturbances import is_timeout, quotes_a_probe
from proof_replay_server.evidence.grouping import Group
from proof_replay_server.evidence.recording import Process
from proof_replay_server.model.evidence import NOT_RUNNABLE, WHOLE_SCRIPT, Outcome, TestId, TestResult

_LOAD_ERROR = re.compile(
    r"SyntaxError|TSError|TransformError|Transform failed|Unable to compile|MODULE_NOT_FOUND|"
    r"ERR_(UNKNOWN_FILE_EXTENSION|REQUIRE_ESM|PACKAGE_|UNSUPPORTED_|INVALID_TYPESCRIPT)"
)
# What a shell exits with when it could not run a program at all.
_NOT_RUNNABLE_CODES = (126, 127)
_WORST_FIRST = (Outcome.FAILED, Outcome.SKIPPED, Outcome.PASSED)


@dataclass
class Results:
    by_test: dict[TestId, TestResult] = field(default_factory=dict)
    unfinished: list[str] = field(default_factory=list)

    def add(self, result: TestResult) -> None:
        """Tests that share a name are one test, which passes only if all of them do."""
        known = self.by_test.get(result.test)
        if known is None or _WORST_FIRST.index(result.outcome) < _WORST_FIRST.index(known.outcome):
            self.by_test[result.test] = replace(
                result, message=masked(result.message), load_error=masked(result.load_error)
            )
        elif result.timed_out:
            self.by_test[result.test] = replace(known, timed_out=True)

    @property
    def has_failure(self) -> bool:
        return any(result.outcome is Outcome.FAILED for result in self.by_test.values())


def runner_results(group: Group) -> Results:
    results = Results()
    attempts = sorted((r for host in group.hosts for r in host.all(records.Result)), key=lambda result: result.at)
    last = {result.key: result for result in attempts}
    retried = {result.key for result in attempts if result.key and last[result.key] is not result}
    for result in attempts:
        if not result.key or last[result.key] is result:
            test = TestId(group.source_of(result.file), result.name)
            was_retried = result.retried or result.key in retried
            timed_out = is_timeout(group.runner, result.message)
            found = TestResult(test, result.outcome, result.message, retried=was_retried, timed_out=timed_out)
            results.add(replace(found, quotes_a_probe=quotes_a_probe(result.message)))
    for host in group.hosts:
        _add_files(results, group, host)
    if group.root and group.root not in group.hosts:
        for stop in group.root.all(records.FileFailed):
            _add_stopped_file(results, group, stop)
    if group.root and not group.root.exit:
        results.unfinished.append(f"{group.runner} was killed")
    return results


def command_results(group: Group, test: TestId, exit_code: int | None, cache_warning: str) -> Results:
    results = Results()
    if exit_code is None:
        return results
    if cache_warning and not exit_code and not any(p.all(records.ScriptLoaded) for p in group.processes):
        results.unfinished.append(cache_warning)
    elif exit_code in _NOT_RUNNABLE_CODES:
        results.unfinished.append(f"the command exited with {exit_code}: {NOT_RUNNABLE}")
    elif code := exit_code or hidden_exit_code(group.processes):
        failed = [process for process in group.programs if process.exit and process.exit.code]
        crashes = [crash.error for process in failed for crash in process.all(records.Crashed)]
        results.add(_failure(test, crashes[-1] if crashes else records.Error(message=f"exit code {code}"), False))
    elif group.programs and not group.programs[-1].exit:
        results.unfinished.append(f"{group.programs[-1].start.entry or 'node'} was killed")
    elif early := next(filter(None, map(_exit_from_outside, group.programs)), None):
        results.unfinished.append(early)
    else:
        results.add(TestResult(test, Outcome.PASSED))
    return results


def hidden_exit_code(processes: list[Process]) -> int:
    """A failure that a pipe or a `;` kept out of the command's own exit code."""
    return next((p.exit.code for p in processes if p.is_top_level and p.exit and p.exit.code), 0)


def _add_files(results: Results, group: Group, host: Process) -> None:
    own = host.all(records.Result)
    for failure in host.all(records.FileFailed):
        failed = _failure(TestId(group.source_of(failure.file)), failure.error, failure.while_loading)
        results.add(replace(failed, timed_out=is_timeout(group.runner, failed.message)))
    starts = {start.file: start for start in host.all(records.FileStarted)}
    ends = {
        end.file: end for end in host.all(records.FileEnded) if end.file in starts and end.at >= starts[end.file].at
    }
    has_failure = any(result.outcome is Outcome.FAILED for result in own)
    for file, start in starts.items():
        whole, end = TestId(group.source_of(file)), ends.get(file)
        failed_alone = start.owns_process and not has_failure
        if failed_alone and host.exit and host.exit.code and (end or not host.exit.called_exit):
            crashes = host.all(records.Crashed)
            error = crashes[0].error if crashes else records.Error(message=f"exit code {host.exit.code}")
            is_loading = bool(crashes) and not (end and end.is_script) and not _began_before(host, crashes[0].at)
            results.add(_failure(whole, error, is_loading))
        elif end is None:
            _add_cut_short(results, host, whole.file)
        elif start.owns_process and not own and (early := _exit_before_tests(host, end)):
            results.unfinished.append(early)
        else:
            results.add(TestResult(whole, Outcome.PASSED))
            if end.is_script:
                results.add(TestResult(TestId(whole.file, WHOLE_SCRIPT), Outcome.PASSED))


def _add_stopped_file(results: Results, group: Group, stop: records.FileFailed) -> None:
    """The runner ended this file's process for taking too long, so that process could say nothing of it."""
    for host in group.hosts:
        if any(start.file == stop.file for start in host.all(records.FileStarted)) and not host.all(records.FileEnded):
            # Of several tests with no result, some may only have been waiting for their turn.
            running = _open_spans(host)
            is_one_test = running and all(name == running[-1][: len(name)] for name in running)
            test = TestId(group.source_of(stop.file), running[-1] if is_one_test else ())
            results.add(TestResult(test, Outcome.FAILED, stop.error.message, timed_out=True))


def _open_spans(host: Process) -> list[tuple[str, ...]]:
    """The names of the tests and suites that began and did not end, oldest first."""
    ended = {end.span for end in host.all(records.SpanEnded)}
    return [span.name for span in host.all(records.SpanBegan) if span.span not in ended and span.name]


def _add_cut_short(results: Results, host: Process, file: str) -> None:
    if not (host.exit and host.exit.called_exit):
        results.unfinished.append(f"{file} did not run to its end")
        return
    results.unfinished.append(f"process.exit was called inside {file}")
    running = _open_spans(host)
    results.add(TestResult(TestId(file, running[-1] if running else ()), Outcome.FAILED, "process.exit was called"))


def _began_before(host: Process, time: int) -> bool:
    return any(span.at < time for span in host.all(records.SpanBegan))


def _exit_before_tests(host: Process, end: records.FileEnded) -> str:
    if end.is_script:
        return _exit_from_outside(host)
    is_early = host.exit and host.exit.called_exit and host.exit.exit_caller
    return f"process.exit was called while {end.file} loaded" if is_early else ""


def _exit_from_outside(process: Process) -> str:
    """A script may end itself. Code that it calls may not: the checks after that call never ran."""
    caller = process.exit.exit_caller if process.exit else ""
    if caller and process.start.entry and caller != process.start.entry:
        return f"{caller} called process.exit before {process.start.entry} reached its end"
    return ""


def _failure(test: TestId, error: records.Error, while_loading: bool) -> TestResult:
    is_load_error = while_loading or _LOAD_ERROR.search(f"{error.name} {error.code} {error.message[:80]}")
    return TestResult(test, Outcome.FAILED, error.message, f"{error.message}\n{error.stack}" if is_load_error else "")
