"""Use cases: ask the graph something, as the files are now."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from proof_replay_server.app.recordings.ingest import Ingester
from proof_replay_server.app.state.live_index import LiveIndex
from proof_replay_server.app.state.observations import Observations
from proof_replay_server.graph.resolve.import_graph import ImportGraph
from proof_replay_server.graph.view import View
from proof_replay_server.model.errors import NotFound
from proof_replay_server.model.graph import AffectedTest


@contextmanager
def current_view(ingester: Ingester, live: LiveIndex, observations: Observations) -> Iterator[View]:
    ingester.collect_spool()
    observations.catch_up()
    with live.current() as graph:
        yield View(
            graph,
            lambda path: observations.of_file(path, graph.tree),
            lambda path: observations.is_counted(path, graph.tree),
        )


def affected_tests(
    ingester: Ingester, live: LiveIndex, observations: Observations, files: Sequence[str]
) -> list[AffectedTest]:
    """Those seen to run the files' functions come first. Then those that import them, nearest first."""
    with current_view(ingester, live, observations) as view:
        graph = view.graph
        if unknown := next((path for path in files if path not in graph.tree), None):
            raise NotFound(f"{unknown[:200]} is not a file of the workspace, or is ignored")
        found: dict[str, AffectedTest] = {}
        for path in (path for path in files if path in graph.files):
            for node in view.nodes_in(path).values():
                for seen in node.observed:
                    for file in seen.test_files:
                        found.setdefault(
                            file, AffectedTest(file, "observed", f"it ran {node.label} in {path}", seen.stale)
                        )
        observed = sorted(found.values(), key=lambda test: (test.stale, test.file))
        return [*observed, *(test for test in importing_tests(graph.import_graph, files) if test.file not in found)]


def importing_tests(graph: ImportGraph, files: Sequence[str]) -> Iterator[AffectedTest]:
    reasons = dict.fromkeys(files, "it is one of the files")
    pending = deque(reasons)
    while pending:
        path = pending.popleft()
        if path in graph.files and graph.files[path].tests:
            yield AffectedTest(path, "static", reasons[path])
        for importer in graph.importers(path):
            if importer not in reasons:
                reasons[importer] = f"it imports {path}"
                pending.append(importer)
