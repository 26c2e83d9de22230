"""Splits the processes of a command into test runs."""

from dataclasses import dataclass
from functools import cached_property

from proof_replay_server.evidence.recording import Process, Recording
from proof_replay_server.evidence.records import RunnerStarted, ScriptLoaded
from proof_replay_server.model.test_runs import COMMAND_RUNNER


@dataclass
class Group:
    """The processes of one test run."""

    # The runner's own process. None at command level.
    root: Process | None
    processes: list[Process]

    @property
    def runner(self) -> str:
        return self.root.all(RunnerStarted)[0].name if self.root else COMMAND_RUNNER

    @cached_property
    def hosts(self) -> list[Process]:
        return [process for process in self.processes if self.root and process.host is process]

    @cached_property
    def programs(self) -> list[Process]:
        """What the command itself ran, other than package managers and compilers."""
        return [process for process in self.processes if process.is_top_level and not process.start.is_tool]

    def source_of(self, file: str) -> str:
        """A built test file is known by its source. In a bundle, the entry comes last."""
        return self._sources.get(file, file)

    @cached_property
    def _sources(self) -> dict[str, str]:
        scripts = (script for process in self.processes for script in process.all(ScriptLoaded))
        return {script.file: script.sources[-1].file for script in scripts if script.sources}


def group_processes(recording: Recording) -> list[Group]:
    groups: dict[Process, Group] = {}
    for process in recording.processes:
        root = next((p for p in reversed([process, *process.ancestors]) if p.all(RunnerStarted)), None)
        if root:
            groups.setdefault(root, Group(root, [])).processes.append(process)
    return list(groups.values()) or [Group(None, recording.processes)]
