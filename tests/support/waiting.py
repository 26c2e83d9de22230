import os
import time


def eventually(condition, seconds=30):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return value


def is_running(pid):
    """A zombie has ended."""
    state = os.popen(f"ps -o stat= -p {int(pid)}").read().strip()
    return bool(state) and not state.startswith("Z")
