"""Domain types to protobuf. Their fields have the same names, so one function serves."""

from enum import Enum
from typing import Any

from msgspec import Struct, structs

from proof_replay_hook.masking import masked_json, shown, without_tags

# Clients send these back, or open them, so they must stay as they are.
_EXACT_FIELDS = frozenset({"id", "node_id", "node_ids", "source", "target", "path", "file", "files", "cwd", "test_cwd"})


def fields_of(value: object, name: str = "") -> Any:
    """Nested dicts and lists, which a message's constructor accepts.

    Secrets are masked here too, for what was stored whole: source, the names of tests, and the events of old versions.
    """
    if isinstance(value, Struct):
        return {name: fields_of(field, name) for name, field in structs.asdict(value).items()}
    if isinstance(value, tuple | list):
        return [fields_of(item, name) for item in value]
    if isinstance(value, Enum):
        return value.value
    if not isinstance(value, str) or name in _EXACT_FIELDS:
        return value
    return without_tags(masked_json(value)) if name == "data_json" else shown(value)
