"""Watch mode: cuts a runner's processes into passes, each of which looks like a run that started and exited."""

import sys
from collections.abc import Iterator

from msgspec.structs import replace

from proof_replay_server.evidence import records
from proof_replay_server.evidence.recording import Process

# Records of these types stay true for as long as their process lives, so every pass gets them.
_LASTING = (
    records.Sandboxed,
    records.Blind,
    records.Gap,
    records.Spawned,
    records.BrowserStarted,
    records.DevBundleRead,
    records.ViteWatched,
)


def split_into_passes(processes: list[Process]) -> Iterator[tuple[str, list[Process]]]:
    """The runner's process comes first. Each finished pass has a key, and what is left has none."""
    root = processes[0]
    ends = root.all(records.PassEnded)
    if not ends:
        yield "", processes
        return
    since = 0
    for number, end in enumerate([*ends, None], 1):
        until = end.at if end else sys.maxsize
        cut = _between(processes, since, until)
        if any(process.all(records.FileStarted) for process in cut):
            # Until it starts on the tests, a runner waits for more edits.
            began = min(record.at for process in cut for record in _work_of(process) if record.at > since)
            clock = end or ends[-1]
            if since:
                cut[0].start = replace(root.start, started_at=clock.ended_at - (clock.at - began) / 1000)
            if end:
                cut[0].add(records.Exited(at=end.at, code=int(end.failed), ended_at=end.ended_at))
            yield (f"{root.start.at}_{number}" if end else ""), cut
        since = until


def _work_of(process: Process) -> list[records.Record]:
    return [*process.all(records.FileStarted), *process.all(records.ScriptLoaded)]


def _between(processes: list[Process], since: int, until: int) -> list[Process]:
    active = [p for p in processes if any(since < record.at <= until for record in p.records)]
    needed = {processes[0], *active, *(ancestor for process in active for ancestor in process.ancestors)}
    copies: dict[Process | None, Process] = {}
    for process in filter(needed.__contains__, processes):
        copy = copies[process] = Process(process.start, copies.get(process.parent, process.parent))
        own = (r for r in process.records if r.at <= until and (r.at > since or isinstance(r, _LASTING)))
        for record in (*_still_loaded(process, since, until), *own):
            copy.add(record)
    return list(copies.values())


def _still_loaded(process: Process, since: int, until: int) -> list[records.Record]:
    """Modules of earlier passes that were not loaded again. If one has been edited since, the pass is stale."""
    if process.all(records.Sandboxed):
        return []
    scripts = {script.file: script for script in process.all(records.ScriptLoaded) if script.at <= until}
    kept = [script for script in scripts.values() if script.at <= since]
    loaded_at = {source.file: script.at for script in kept for source in script.sources}
    probes = (own for own in process.all(records.ProbesSet) if loaded_at.get(own.file, until) <= own.at <= since)
    return [*kept, *probes]
