"""`make bench`, or `make bench BENCH="status node_test"` for some."""

import sys

from benchmarks import recorder, status

BENCHMARKS = {run.__name__: run for run in (status.status, recorder.node_test)}

for name in sys.argv[1:] or BENCHMARKS:
    BENCHMARKS[name]()
