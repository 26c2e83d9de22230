"""`make bench`, or `make bench BENCH="status node_test"` for some. `SCALES=1` leaves out the large size.

`BENCH=recorder` is the cost of recording, with one published suite for each runner. `BENCH=real_suites` is them all.
`BENCH=large` is what must not grow with the repository.
`BENCH=browsers` is Playwright with Vite and with Next. `ROUNDS=1` shortens them.
"""

import sys

from benchmarks import (
    accuracy,
    browsers,
    challenge,
    dashboard,
    graph,
    hooks,
    large,
    ledger,
    next_dev,
    real_suites,
    recorder,
    status,
)
from benchmarks.timing import SCALE

GRAPH = (accuracy.accuracy, graph.graph, hooks.hooks_while_indexing)
RUNNERS = (recorder.node_test, recorder.trivial_files, recorder.vitest, recorder.mocha, recorder.ava, recorder.jest)
EXTREMES = (recorder.large_change, recorder.hot_loop, recorder.edit_distance, recorder.long_function)
RECORDER = (*RUNNERS, *real_suites.ONE_FOR_EACH_RUNNER, *EXTREMES, next_dev.next_dev, recorder.plain_node)
BROWSERS = (browsers.playwright_vite, browsers.playwright_next)
LARGE = (large.large_hooks, large.growth_per_prompt, large.large_editor, large.branch_switch)
GROUPS = {"large": LARGE, "recorder": RECORDER, "browsers": BROWSERS, "real_suites": real_suites.BENCHMARKS.values()}
BENCHMARKS = {
    run.__name__: run
    for run in (
        status.status,
        status.large_verdict,
        hooks.hooks,
        hooks.eight_sessions,
        *(ledger.appending, ledger.large_ledger, ledger.growth, ledger.idle),
        *LARGE,
        *GRAPH,
        *RECORDER,
        *BROWSERS,
        *GROUPS["real_suites"],
        challenge.challenge,
        dashboard.dashboard,
        dashboard.scenario,
        dashboard.editor,
    )
}

print(f"At {SCALE} times the usual size:")
for name in sys.argv[1:] or BENCHMARKS:
    for run in GROUPS.get(name) or [BENCHMARKS[name]]:
        run()
