"""What is installed for each agent, and where."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Agent:
    name: str
    title: str
    # Paths from the root.
    hooks_file: str
    environment_file: str
    skills_folder: str
    hooks: tuple[str, ...]
    # In the agent's own unit.
    timeout: int
    next_step: str


OUR_COMMAND = re.compile(r"proof-replay/hook'? (claude|codex|gemini)\b")
_COMMON_HOOKS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd")
_SUBAGENT_HOOKS = ("SubagentStart", "SubagentStop")

CLAUDE = Agent(
    name="claude",
    title="Claude Code",
    hooks_file=".claude/settings.local.json",
    environment_file=".claude/settings.local.json",
    skills_folder=".claude/skills",
    hooks=(*_COMMON_HOOKS, *_SUBAGENT_HOOKS, "PostToolUseFailure", "PostToolBatch", "Interrupt"),
    timeout=30,
    next_step='Start Claude Code here. In a session that is running: proof-replay claude attach --prompt "the task"',
)
CODEX = Agent(
    name="codex",
    title="Codex",
    hooks_file=".codex/hooks.json",
    environment_file=".codex/config.toml",
    skills_folder=".agents/skills",
    hooks=(*_COMMON_HOOKS, *_SUBAGENT_HOOKS),
    timeout=30,
    next_step="Start Codex here, trust the project, and trust the hooks with /hooks. Until then it skips them.",
)
GEMINI = Agent(
    name="gemini",
    title="Gemini CLI",
    hooks_file=".gemini/settings.json",
    environment_file=".gemini/.env",
    skills_folder=".gemini/skills",
    hooks=("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd"),
    timeout=30_000,
    next_step="Start Gemini CLI here, and trust the folder.",
)
AGENTS = (CLAUDE, CODEX, GEMINI)
