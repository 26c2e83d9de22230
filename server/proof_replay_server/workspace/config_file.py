"""Reading and writing `.proof-replay/config.json`."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from proof_replay_server.model.config import Config
from proof_replay_server.model.errors import BadConfig
from proof_replay_server.workspace.state import CONFIG_PATH


def read_config(path: Path) -> tuple[Config, list[str]]:
    """The config, and a warning for each key that it does not know."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        document = json.loads(text)
        config = msgspec.convert(document, Config)
    except FileNotFoundError:
        return Config(), []
    except UnicodeDecodeError as error:
        raise BadConfig(f"{CONFIG_PATH} is not UTF-8 text: save it as UTF-8") from error
    except (OSError, RecursionError) as error:
        raise BadConfig(f"{CONFIG_PATH} cannot be read: {error}") from error
    except json.JSONDecodeError as error:
        keys = re.findall(r'"([^"\n]+)"\s*:', error.doc[: error.pos])
        near = f" near {keys[-1]}" if keys else ""
        raise BadConfig(f"{CONFIG_PATH}:{error.lineno}: not valid JSON{near}: {error.msg}") from error
    except msgspec.ValidationError as error:
        problem, _, where = str(error).partition(" - at `$.")
        key = where.rstrip("`")
        raise BadConfig(f"{CONFIG_PATH}:{_line_of(key, text)}: {key or 'the top level'}: {problem}") from error
    unknown = _unknown_keys(document, msgspec.to_builtins(config))
    return config, [f"{CONFIG_PATH}:{_line_of(key, text)}: unknown key {key} is ignored" for key in unknown]


def write_default_config(path: Path) -> None:
    with suppress(FileExistsError), path.open("xb") as file:
        file.write(msgspec.json.format(msgspec.json.encode(Config())) + b"\n")


def _unknown_keys(given: object, known: object, prefix: str = "") -> Iterator[str]:
    if isinstance(given, dict) and isinstance(known, dict):
        for key, value in given.items():
            if key in known:
                yield from _unknown_keys(value, known[key], f"{prefix}{key}.")
            elif key != "$schema":
                yield f"{prefix}{key}"


def _line_of(key_path: str, text: str) -> int:
    position = 0
    for key in re.sub(r"\[\d+\]", "", key_path).split("."):
        position = max(position, text.find(f'"{key}"', position))
    return text.count("\n", 0, position) + 1
