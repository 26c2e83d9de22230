"""The result of one check, before policy says whether it is required."""

from typing import NamedTuple


class Finding(NamedTuple):
    passed: bool
    detail: str
    next_step: str | None = None
    test_run_id: str | None = None
    # For evidence that is no test run.
    event_id: str | None = None
