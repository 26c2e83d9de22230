"""Which agent's shell this process runs in."""

import os

# One agent may run in another's shell, and Claude Code is the likeliest to be the outer one.
_SESSION_VARIABLES = {
    "codex": "CODEX_SESSION_ID",
    "copilot": "COPILOT_AGENT_SESSION_ID",
    "claude": "CLAUDE_CODE_SESSION_ID",
}


def calling_session(provider: str) -> str:
    """The agent's own id for it, or nothing."""
    return os.environ.get(_SESSION_VARIABLES.get(provider, ""), "")


def calling_cycle() -> str:
    """A run id that means the calling agent's open cycle, or nothing."""
    return next((f"agent:{name}:{found}" for name in _SESSION_VARIABLES if (found := calling_session(name))), "")
