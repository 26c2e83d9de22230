"""Where each agent takes NODE_OPTIONS for its shell from. Each function gives the file's new text."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from proof_replay.installers.settings_files import JsonObject, read_text, refusal

VARIABLE = "NODE_OPTIONS"
OUR_OPTION = re.compile(r'\s*--require "[^"]*/proof-replay/agent-shell\.cjs"')
# The value in the file, or None -> the value that it should have, or None.
Change = Callable[[str | None], str | None]

_DOTENV_LINE = re.compile(rf"^(?:export +)?{VARIABLE} *= *(.*)\n?", re.MULTILINE)


def adding(option: str) -> Change:
    """The setting hides what the user's shell exports, so that is taken along."""
    return lambda value: f"{_own(_exported() if value is None else value)} {option}".strip()


def removing(value: str | None) -> str | None:
    if value is None or not OUR_OPTION.search(value):
        return value
    return _own(value) or None


def change_table(table: Any, change: Change, path: Path) -> None:
    if not isinstance(table, dict) or not isinstance(table.get(VARIABLE, ""), str):
        raise refusal(path, f"its environment or {VARIABLE} has an unexpected type")
    value = change(table.get(VARIABLE))
    if value is None:
        table.pop(VARIABLE, None)
    elif value != table.get(VARIABLE):
        table[VARIABLE] = value


def change_claude_settings(settings: JsonObject, change: Change, path: Path) -> None:
    was_there = settings.get("env") == {}
    change_table(settings.setdefault("env", {}), change, path)
    if not settings["env"] and not was_there:
        del settings["env"]


def codex_config(path: Path, change: Change) -> str:
    try:
        document = tomlkit.parse(read_text(path))
    except TOMLKitError as error:
        raise refusal(path, f"it is not valid TOML ({error})") from error
    before = document.unwrap()
    policy = document.setdefault("shell_environment_policy", tomlkit.table(is_super_table=True))
    if not isinstance(policy, dict):
        raise refusal(path, "shell_environment_policy is no table")
    change_table(policy.setdefault("set", {}), change, path)
    if not policy["set"]:
        del policy["set"]
    if not policy:
        del document["shell_environment_policy"]
    if document.unwrap() == before:
        return read_text(path)
    text = tomlkit.dumps(document).rstrip()
    return f"{text}\n" if text else ""


def gemini_dotenv(path: Path, change: Change) -> str:
    text = read_text(path)
    found = [*_DOTENV_LINE.finditer(text)][-1:]
    old = re.sub(r"""^(['"`])(.*)\1\s*(#.*)?$""", r"\2", found[0][1]) if found else None
    value = change(old)
    if value == old:
        return text
    quote = "`" if "'" in (value or "") else "'"
    line = "" if value is None else f"{VARIABLE}={quote}{value}{quote}\n"
    if found:
        return text[: found[0].start()] + line + text[found[0].end() :]
    return "".join(f"{kept}\n" for kept in text.splitlines()) + line


def dotenv_hidden_by(path: Path) -> Path | None:
    """Gemini CLI reads only the first such file that it finds. A new one would hide the one with the user's key."""
    folders = (*path.parent.parents, Path.home())
    others = (folder / name for folder in folders for name in (".gemini/.env", ".env"))
    return None if path.exists() else next((other for other in others if other.exists()), None)


def _own(value: str) -> str:
    return OUR_OPTION.sub("", value).strip()


def _exported() -> str:
    return os.environ.get(VARIABLE, "")
