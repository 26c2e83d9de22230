"""Forwards a hook's input to the daemon, and prints the reply. Whatever happens, it exits with 0."""

import posix
import sys
import time

from proof_replay_hook import wire
from proof_replay_hook.roots import is_same_folder, workspace_root

_METHOD = b"/proof_replay.v1.Hooks/Handle"
_MAX_PAYLOAD_BYTES = 16 * 1024 * 1024
_PROMPTS = (b"UserPromptSubmit", b"BeforeAgent", b"beforeSubmitPrompt")
_STOPS = (b"Stop", b"stop", b"AfterAgent")
# Seconds. The hooks are installed with a timeout of 30, and Claude Code gives SessionEnd 1.5.
_DEADLINES = {b"SessionEnd": 1.0, **dict.fromkeys(_PROMPTS, 10.0), **dict.fromkeys(_STOPS, 25.0)}
_USUAL_DEADLINE = 5.0
# How long a daemon has to show that it is not frozen: as a rule, and after a hook has timed out.
_GREETING, _GREETING_AFTER_TIMEOUT, _STOPS_GREETING_AFTER_TIMEOUT = 5.0, 0.2, 2.0
_TIMED_OUT = b"/.proof-replay/daemon.timed-out"
_UNGATED = b'{"systemMessage": "Proof Replay: unverified: the gate could not be evaluated. Run `proof-replay doctor`."}'


def main(agent: str) -> None:
    output, hook = None, b""
    try:
        payload = sys.stdin.buffer.read(_MAX_PAYLOAD_BYTES + 1)
        hook = _text_after(b'"hook_event_name"', payload)
        is_oversized = len(payload) > _MAX_PAYLOAD_BYTES
        # Read and discard the rest, so that the agent does not block or fail while writing it.
        while is_oversized and sys.stdin.buffer.read(1 << 20):
            pass
        output = _forward(agent.encode(), b"" if is_oversized else payload, is_oversized, hook)
        output = None if is_oversized else output
    finally:
        try:
            sys.stdout.buffer.write(_UNGATED if output is None and hook in _STOPS else output or b"")
            sys.stdout.buffer.flush()
        finally:
            posix._exit(0)


def _forward(agent: bytes, payload: bytes, is_oversized: bool, hook: bytes) -> bytes | None:
    deadline = time.monotonic() + _DEADLINES.get(hook, _USUAL_DEADLINE)
    call_id = b"%016x_%d" % (time.time_ns(), posix.getpid())
    root, output, relay, is_redirected = project_root() or b"", b"", b"", False
    # A daemon may answer that the call concerns another checkout too. It is then sent on to that root.
    while root:
        request = wire.encode_fields(agent, payload, call_id, is_oversized, is_redirected, relay)
        message = _deliver(root, request, hook, deadline)
        if message is None:
            from proof_replay_hook import daemon_away

            daemon_away.spool(root, call_id, agent, payload)
            return output or None
        reply = wire.decode_strings(message)
        output, root, relay, is_redirected = reply.get(1, b""), reply.get(2, b""), reply.get(3, b""), True
    return output


def _deliver(root: bytes, request: bytes, hook: bytes, deadline: float) -> bytes | None:
    has_timed_out = posix.access(root + _TIMED_OUT, posix.F_OK)
    after_timeout = _STOPS_GREETING_AFTER_TIMEOUT if hook in _STOPS else _GREETING_AFTER_TIMEOUT
    patience = after_timeout if has_timed_out else _GREETING
    message = None
    try:
        message = _send(root, request, deadline, patience)
    except OSError as error:
        from proof_replay_hook import daemon_away

        is_silent = isinstance(error, TimeoutError)
        if hook != b"SessionEnd" and not is_silent:
            message = daemon_away.start_and_retry(
                root, lambda: _send(root, request, deadline, patience), deadline, patience if has_timed_out else 0
            )
        if message is None and (is_silent or time.monotonic() >= deadline):
            daemon_away.leave_mark(root + _TIMED_OUT)
    if has_timed_out and message is not None:
        from proof_replay_hook import daemon_away

        daemon_away.remove_mark(root + _TIMED_OUT)
    return message


def _send(root: bytes, request: bytes, deadline: float, patience: float) -> bytes:
    with open(root + b"/.proof-replay/daemon.address", "rb") as file:
        socket, _, served_root = file.read().partition(b"\n")
    if not is_same_folder(served_root, root) or posix.stat(socket).st_uid != posix.getuid():
        raise ConnectionRefusedError("the address belongs to another user, or was copied from another workspace")
    return wire.call(socket, _METHOD, request, deadline, time.monotonic() + patience)


def project_root() -> bytes | None:
    """None outside any project. A plugin's hooks run wherever the agent does, and must leave such a folder alone."""
    if project := posix.environ.get(b"CLAUDE_PROJECT_DIR") or posix.environ.get(b"GEMINI_PROJECT_DIR"):
        posix.chdir(project)
    return workspace_root(posix.getcwdb())


def _text_after(key: bytes, payload: bytes) -> bytes:
    start = payload.find(key)
    words = payload[start + len(key) : start + len(key) + 80].split(b'"')
    return words[1] if start >= 0 and len(words) > 1 else b""
