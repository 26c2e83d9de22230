"""Domain types to protobuf. Their fields have the same names, so one function serves."""

from enum import Enum
from typing import Any

from msgspec import Struct, structs


def fields_of(value: object) -> Any:
    """Nested dicts and lists, which a message's constructor accepts."""
    if isinstance(value, Struct):
        return {name: fields_of(field) for name, field in structs.asdict(value).items()}
    if isinstance(value, tuple | list):
        return [fields_of(item) for item in value]
    return value.value if isinstance(value, Enum) else value
