"""Why JavaScript may have run where the recorder could not see it, or not have run at all."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from proof_replay_server.evidence import records
from proof_replay_server.evidence.grouping import Group

_OTHER_RUNTIME = re.compile(
    r"^(bunx?|deno|electron|cypress|workerd|hermes|qjs|phantomjs|minibrowser|pw_run\.sh)$"
    r"|^(gecko|safari|msedge|webkitweb)driver"
    # A browser's name may end in its channel, as in `firefox-esr`.
    r"|^(firefox|librewolf|msedge|microsoft.edge|brave|opera|vivaldi)\b|chrom(?!atic)|headless.shell",
    re.IGNORECASE,
)
_PROGRAM = re.compile(r"(?:^|[;&|(\n])\s*(?:(?:\w+=\S*|env|exec|time|npx)\s+)*[\"']?([^\s;&|()\"']+)")
NO_NODE = "no Node process was recorded"
_RUNNING_SERVER = (
    "it may have run in the server on port {}, which was already running: "
    "stop that server, and start it from the tests or in the command that `proof-replay test` runs"
)
_UNREAD_BROWSER = "it may have run in {}, where no script led back to the project's files"
_SERVER_RENDERING = "it may have run on the server side of Vite's dev server, where the recorder cannot see"
# Task runners that print an old result again, and how to make each run the tests.
_CACHES = {
    "turbo": "Turborepo may have replayed its cache, which is no evidence: add --force",
    "nx": "Nx may have replayed its cache, which is no evidence: add --skip-nx-cache",
}


def blind_spots(group: Group, argv: Sequence[str]) -> tuple[str, ...]:
    processes = [*group.processes, *group.outsiders]
    recorded = {process.start.runtime for process in processes}
    unseen = (name for name in _programs(group, argv) if name.removesuffix("x") not in recorded)
    reasons = [
        *(f"it may have run in {name}" for name in unseen if _OTHER_RUNTIME.search(name)),
        *(blind.reason for process in processes for blind in process.all(records.Blind)),
        *(gap.message for process in group.processes for gap in process.all(records.Gap)),
        *(_RUNNING_SERVER.format(port) for port in _unrecorded_servers(group)[:1]),
        *(_UNREAD_BROWSER.format(name) for name in _unread_browsers(group)[:1]),
        *([_SERVER_RENDERING] if _renders_unseen(group) else []),
        *([] if group.programs or group.root else [NO_NODE]),
    ]
    return tuple(dict.fromkeys(reasons))


def _renders_unseen(group: Group) -> bool:
    """A Vite that the recorder does not know served source for pages that are no plain HTML, so it renders them."""
    servers = [process for process in group.processes if process.start.package == "vite"]
    if group.runner != "playwright" or not servers or any(own.all(records.ViteWatched) for own in servers):
        return False
    scripts = (script for process in group.processes for script in process.all(records.ScriptLoaded))
    served = [own for own in scripts if own.is_in_browser and any(s.file == own.file and s.mapped for s in own.sources)]
    return bool(served) and not any(script.static_port for script in served)


def only_unseen_port(group: Group, argv: Sequence[str]) -> int | None:
    """The port of a server that was already running, if nothing else was out of sight."""
    ports = _unrecorded_servers(group)
    return ports[0] if len(ports) == len(blind_spots(group, argv)) == 1 else None


def served_otherwise(group: Group) -> tuple[str, ...]:
    """The files that a server which was already running gave to a browser with other content."""
    scripts = (script for process in group.processes for script in process.all(records.ScriptLoaded))
    return tuple(sorted({script.file for script in scripts if script.differs})) if _unrecorded_servers(group) else ()


def cache_warning(group: Group, argv: Sequence[str]) -> str:
    names = {*_programs(group, argv), *(process.start.package for process in (*group.processes, *group.outsiders))}
    return next((warning for name, warning in _CACHES.items() if name in names), "")


def _unread_browsers(group: Group) -> list[str]:
    processes = [*group.processes, *group.outsiders]
    scripts = (script for process in processes for script in process.all(records.ScriptLoaded))
    if any(script.is_in_browser for script in scripts) or any(p.all(records.DevBundleRead) for p in processes):
        return []
    return [browser.program for process in processes for browser in process.all(records.BrowserStarted)]


def _unrecorded_servers(group: Group) -> list[int]:
    called = {call.port for process in group.processes for call in process.all(records.Called)}
    return sorted(called - group.served_ports)


def _programs(group: Group, argv: Sequence[str]) -> Iterator[str]:
    yield posixpath.basename(argv[0])
    spawned = (spawn.script for p in (*group.processes, *group.outsiders) for spawn in p.all(records.Spawned))
    for script in (*(argv[2:3] if "-c" in argv[1:2] else ()), *spawned):
        yield from map(posixpath.basename, _PROGRAM.findall(script))
