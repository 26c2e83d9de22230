"""A bar on the terminal while the daemon indexes."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from typing import TypeVar

import click

from proof_replay.workspace import Workspace

T = TypeVar("T")
_POLL_SECONDS = 0.15


def with_progress(workspace: Workspace, request: Callable[[], T]) -> T:
    if not sys.stderr.isatty():
        return request()
    workspace.start_daemon()
    pool = ThreadPoolExecutor(1)
    answer = pool.submit(request)
    pool.shutdown(wait=False)
    with ExitStack() as stack:
        bar, left = None, 0
        while not wait([answer], _POLL_SECONDS).done:
            now = workspace.start_daemon().files_to_index
            if bar:
                bar.update(max(0, left - now))
            elif now:
                bar = stack.enter_context(click.progressbar(length=now, label="Indexing", file=sys.stderr))
            left = now
        if bar:
            bar.update(left)
    return answer.result()
