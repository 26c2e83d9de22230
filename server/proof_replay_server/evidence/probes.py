"""The probes and hits of one test run, by source file."""

from collections import defaultdict
from collections.abc import Container

from proof_replay_server.evidence import records
from proof_replay_server.evidence.attribution import Attribution
from proof_replay_server.evidence.grouping import Group
from proof_replay_server.evidence.recording import Process
from proof_replay_server.model.test_runs import MODULE_LOADED, Doubt, Hit, ProbedFile


def probed_files(group: Group, attribution: Attribution, wanted: Container[str]) -> dict[str, ProbedFile]:
    loads: defaultdict[str, list[records.LoadedSource]] = defaultdict(list)
    probes: dict[str, set[int]] = {}
    hits: defaultdict[str, dict[Hit, None]] = defaultdict(dict)

    def add_hit(process: Process, file: str, offset: int, since: int, until: int) -> None:
        if file in wanted and (credit := attribution.credit(process, since, until)):
            hits[file][Hit(offset, *credit)] = None

    for process in (*group.processes, *group.outsiders):
        for script in process.all(records.ScriptLoaded):
            for source in script.sources:
                loads[source.file].append(source)
                if source.problem is None:
                    add_hit(process, source.file, MODULE_LOADED, script.at, script.at)
        for placed in process.all(records.ProbesSet):
            probes.setdefault(placed.file, set()).update(placed.offsets, placed.counters)
            if not _has_read_counters(process, placed.at):
                hits[placed.file].update({Hit(offset, (), (), Doubt.UNREAD): None for offset in placed.counters})
        for hit in process.all(records.ProbeHit):
            add_hit(process, hit.file, hit.offset, hit.since or hit.at, hit.at)
    return {
        file: ProbedFile(
            probes=tuple(sorted(probes[file])) if file in probes else None,
            hits=tuple(hits[file]),
            mapped=any(source.mapped for source in sources),
            problem=next((source.problem for source in sources if source.problem), None),
        )
        for file, sources in loads.items()
        if file in wanted
    }


def _has_read_counters(process: Process, since: int) -> bool:
    """A process that runs tests reads them after each file. Any other does so as it exits."""
    has_ended = process.exit or process.all(records.FileEnded)
    return bool(has_ended) and any(counts.at > since for counts in process.all(records.Counts))
