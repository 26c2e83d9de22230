"""`make bench`, or `make bench BENCH="status node_test"` for some. `SCALES=1` leaves out the large size."""

import sys

from benchmarks import accuracy, challenge, dashboard, graph, hooks, ledger, recorder, status
from benchmarks.timing import SCALE

GRAPH = (accuracy.accuracy, graph.graph, hooks.hooks_while_indexing)
RUNNERS = (recorder.node_test, recorder.vitest, recorder.mocha, recorder.ava, recorder.jest)
EXTREMES = (recorder.large_change, recorder.hot_loop, recorder.plain_node)
BENCHMARKS = {
    run.__name__: run
    for run in (
        status.status,
        hooks.hooks,
        *(ledger.appending, ledger.large_ledger, ledger.growth, ledger.idle),
        *GRAPH,
        *RUNNERS,
        *EXTREMES,
        challenge.challenge,
        dashboard.dashboard,
        dashboard.editor,
    )
}

print(f"At {SCALE} times the usual size:")
for name in sys.argv[1:] or BENCHMARKS:
    BENCHMARKS[name]()
