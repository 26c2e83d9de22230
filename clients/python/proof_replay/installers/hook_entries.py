"""Our entries among the hooks of a settings file. All three agents use the same shape."""

from pathlib import Path
from typing import Any

from proof_replay.installers.agents import OUR_COMMAND, Agent
from proof_replay.installers.settings_files import JsonObject, refusal


def our_commands(settings: JsonObject, path: Path) -> dict[str, list[str]]:
    """By hook."""
    found = {
        name: [entry["command"] for group in groups for entry in _entries(group) if _is_ours(entry)]
        for name, groups in _hooks(settings, path).items()
        if isinstance(groups, list)
    }
    return {name: commands for name, commands in found.items() if commands}


def add_hooks(settings: JsonObject, agent: Agent, command: str, path: Path) -> None:
    if our_commands(settings, path) == {name: [command] for name in agent.hooks}:
        return
    remove_hooks(settings, path)
    for name in agent.hooks:
        groups = settings.setdefault("hooks", {}).setdefault(name, [])
        if not isinstance(groups, list):
            raise refusal(path, f"hooks.{name} is no list")
        groups.append({"hooks": [{"type": "command", "command": command, "timeout": agent.timeout}]})


def remove_hooks(settings: JsonObject, path: Path) -> None:
    hooks = _hooks(settings, path)
    for name in our_commands(settings, path):
        for group in [group for group in hooks[name] if any(map(_is_ours, _entries(group)))]:
            group["hooks"] = [entry for entry in group["hooks"] if not _is_ours(entry)]
            if not group["hooks"]:
                hooks[name].remove(group)
        if not hooks[name]:
            del hooks[name]
        if not hooks:
            del settings["hooks"]


def _hooks(settings: JsonObject, path: Path) -> JsonObject:
    hooks = settings.get("hooks", {})
    if not isinstance(hooks, dict):
        raise refusal(path, "hooks is no object")
    return hooks


def _entries(group: Any) -> list[Any]:
    entries = group.get("hooks") if isinstance(group, dict) else None
    return entries if isinstance(entries, list) else []


def _is_ours(entry: Any) -> bool:
    return isinstance(entry, dict) and bool(OUR_COMMAND.search(str(entry.get("command"))))
