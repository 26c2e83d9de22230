"""`make bench`, or `make bench BENCH="status node_test"` for some."""

import sys

from benchmarks import accuracy, challenge, dashboard, graph, hooks, recorder, status

GRAPH = (accuracy.accuracy, graph.graph, graph.large_graph, hooks.hooks_while_indexing)
RUNNERS = (recorder.node_test, recorder.vitest, recorder.mocha, recorder.ava, recorder.jest)
EXTREMES = (recorder.large_change, recorder.hot_loop, recorder.plain_node)
BENCHMARKS = {
    run.__name__: run
    for run in (
        status.status,
        hooks.hooks,
        *GRAPH,
        *RUNNERS,
        *EXTREMES,
        challenge.challenge,
        dashboard.dashboard,
        dashboard.editor,
    )
}

for name in sys.argv[1:] or BENCHMARKS:
    BENCHMARKS[name]()
