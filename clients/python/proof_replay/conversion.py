"""Protobuf messages to the dataclasses of the same shape, and those to JSON."""

import json
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, get_args, get_origin

T = TypeVar("T")


def from_message(kind: type[T], message: Any) -> T:
    """A field that the message lacks is read from its `NAME_json` field."""
    values = {}
    for field in fields(kind):  # type: ignore[arg-type]
        if not hasattr(message, field.name):
            values[field.name] = json.loads(getattr(message, f"{field.name}_json"))
            continue
        value = getattr(message, field.name)
        if get_origin(field.type) is list:
            (item_kind,) = get_args(field.type)
            value = [item if item_kind is str else from_message(item_kind, item) for item in value]
        elif type(None) in get_args(field.type) and not message.HasField(field.name):
            value = None
        elif nested := next(filter(is_dataclass, (field.type, *get_args(field.type))), None):
            value = from_message(nested, value)  # type: ignore[arg-type]
        values[field.name] = value
    return kind(**values)


def to_json(value: object, indent: int | None = 2) -> str:
    return json.dumps(value, indent=indent, default=_camel_case_fields)


def _camel_case_fields(value: object) -> dict[str, object]:
    if not is_dataclass(value):
        raise TypeError(f"{value!r} is not JSON")
    names = {field.name: field.name.split("_") for field in fields(value)}
    return {words[0] + "".join(map(str.title, words[1:])): getattr(value, name) for name, words in names.items()}
