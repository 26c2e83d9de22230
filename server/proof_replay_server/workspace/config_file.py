"""Reading and writing `.proof-replay/config.json`, and reading `.prove-it.json`."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec
from pathspec import GitIgnoreSpec

from proof_replay_server.model.config import Config, ProveIt, StopPolicy
from proof_replay_server.model.errors import BadConfig
from proof_replay_server.workspace.state import CONFIG_PATH

PROVE_IT_PATH = ".prove-it.json"
_LISTS = ("checks", "code_globs", "test_globs", "ignore_globs")
# The names in `disable` are those of the Prove It plugin's hooks. Its other hooks block nothing here.
_WHOLE_GATE = frozenset({"all", "stop-needs-proof", "track"})
_TEST_GUARD = "guard-tests"


class _ProveItFile(ProveIt, frozen=True):
    disable: tuple[str, ...] | bool | None = None


Schema = TypeVar("Schema", Config, _ProveItFile)


def read_config(path: Path) -> tuple[Config, list[str]]:
    """The config, and a warning for each key that it does not know."""
    config, warnings = _read(path, CONFIG_PATH, Config)
    _check_patterns(config.stop_policy, path, CONFIG_PATH)
    return config, warnings


def read_stop_policy(root: Path, config: Config) -> StopPolicy:
    """`.prove-it.json` adds to the lists of `stopPolicy`, and either of them can turn a rule off."""
    own, policy = _read(root / PROVE_IT_PATH, PROVE_IT_PATH, _ProveItFile)[0], config.stop_policy
    _check_patterns(own, root / PROVE_IT_PATH, PROVE_IT_PATH)
    lists = {name: (*getattr(policy, name), *getattr(own, name)) for name in _LISTS}
    return msgspec.structs.replace(policy, **lists, **dict.fromkeys(_rules_turned_off(own), False))


def _rules_turned_off(own: _ProveItFile) -> list[str]:
    disabled = ("all",) if own.disable is True else own.disable or ()
    if _WHOLE_GATE.intersection(disabled):
        return [name for name in StopPolicy.__struct_fields__ if name.startswith("require_")]
    is_off = {"require_proof": not own.require_proof, "require_tests_intact": _TEST_GUARD in disabled}
    return [name for name in is_off if is_off[name]]


def _check_patterns(policy: ProveIt, path: Path, name: str) -> None:
    for field in msgspec.structs.fields(ProveIt):
        for pattern in getattr(policy, field.name) if field.name in _LISTS else ():
            try:
                _ = re.compile(pattern) if field.name == "checks" else GitIgnoreSpec.from_lines([pattern])
            except (re.error, ValueError) as error:
                line = _line_of(field.encode_name, path.read_text(encoding="utf-8-sig"))
                raise BadConfig(f"{name}:{line}: {field.encode_name}: {pattern!r} is no pattern: {error}") from error


def _read(path: Path, name: str, schema: type[Schema]) -> tuple[Schema, list[str]]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        document = json.loads(text)
        config = msgspec.convert(document, schema)
    except FileNotFoundError:
        return schema(), []
    except UnicodeDecodeError as error:
        raise BadConfig(f"{name} is not UTF-8 text: save it as UTF-8") from error
    except (OSError, RecursionError) as error:
        raise BadConfig(f"{name} cannot be read: {error}") from error
    except json.JSONDecodeError as error:
        keys = re.findall(r'"([^"\n]+)"\s*:', error.doc[: error.pos])
        near = f" near {keys[-1]}" if keys else ""
        raise BadConfig(f"{name}:{error.lineno}: not valid JSON{near}: {error.msg}") from error
    except msgspec.ValidationError as error:
        problem, _, where = str(error).partition(" - at `$.")
        key = where.rstrip("`")
        raise BadConfig(f"{name}:{_line_of(key, text)}: {key or 'the top level'}: {problem}") from error
    unknown = _unknown_keys(document, msgspec.to_builtins(config))
    return config, [f"{name}:{_line_of(key, text)}: unknown key {key} is ignored" for key in unknown]


def write_default_config(path: Path) -> None:
    """The project's formatter checks this file too, so it is indented as the project's package.json is."""
    defaults = msgspec.to_builtins(Config())
    # Where a formatter breaks a list depends on its width. Both lists keep their defaults this way.
    del defaults["sourceExtensions"]
    defaults["exclude"] = []
    # Its default depends on the ledger, and this file is shared through git.
    del defaults["maxLedgerMegabytes"]
    manifest = b""
    with suppress(OSError):
        manifest = (path.parents[1] / "package.json").read_bytes()
    indent = re.search(rb"^[ \t]+", manifest, re.MULTILINE)
    with suppress(FileExistsError), path.open("x", newline="\r\n" if b"\r\n" in manifest else "\n") as file:
        file.write(json.dumps(defaults, indent=indent[0].decode() if indent else 2) + "\n")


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
