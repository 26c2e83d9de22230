"""A JSON object from an agent. A field that is missing or of another type reads as empty."""

import json
import re
from typing import Any

from proof_replay_hook.masking import masked, masked_json
from proof_replay_server.model.errors import BadInput
from proof_replay_server.model.limits import MAX_TEXT_CHARACTERS
from proof_replay_server.model.trees import content_hash

CUT_MARK = "\n[cut]\n"
_NAME_LENGTH = 4096
_COLOUR = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")


class Payload:
    def __init__(self, value: object) -> None:
        self.fields: dict[str, Any] = value if isinstance(value, dict) else {}

    @classmethod
    def parse(cls, content: bytes) -> "Payload":
        try:
            return cls(json.loads(content.decode("utf-8-sig", errors="replace")))
        except (ValueError, RecursionError) as error:
            raise BadInput(f"it is not JSON: {error}") from error

    def __contains__(self, key: str) -> bool:
        return key in self.fields

    def raw(self, *keys: str) -> str:
        """The first of these fields that holds text, whole and unmasked."""
        text = next((value for key in keys if isinstance(value := self.fields.get(key), str) and value), "")
        # Output that was cut may end in half a surrogate pair.
        return text.encode(errors="replace").decode()

    def name(self, *keys: str) -> str:
        """An id or a path."""
        return self.raw(*keys)[:_NAME_LENGTH].replace("\0", "")

    def text(self, *keys: str) -> str:
        return storable(self.raw(*keys))

    def number(self, *keys: str) -> int | None:
        values = (self.fields.get(key) for key in keys)
        return next((value for value in values if type(value) is int and abs(value) < 2**31), None)

    def flag(self, key: str) -> bool:
        return self.fields.get(key) is True

    def part(self, key: str) -> "Payload":
        return Payload(self.fields.get(key))

    def parts(self, key: str) -> list["Payload"]:
        return [Payload(item) for item in self._items(key)]

    def names(self, key: str) -> tuple[str, ...]:
        return tuple(filter(None, (Payload({key: item}).name(key) for item in self._items(key))))

    def fingerprint(self, *keys: str) -> str:
        """The same for a payload as it was sent, and as the hook client masked it for the spool."""
        values = json.dumps([self.fields.get(key) for key in keys], sort_keys=True)
        return content_hash(masked_json(values).encode())[:16]

    def whole_fingerprint(self) -> str:
        """Without `cwd`, which may be that of the hook's own entry."""
        return self.fingerprint(*sorted(self.fields.keys() - {"cwd"}))

    def _items(self, key: str) -> list[object]:
        items = self.fields.get(key)
        return items if isinstance(items, list) else []


def storable(text: str) -> str:
    """Masked, without colour codes, and with the middle of a long text cut out."""
    half = MAX_TEXT_CHARACTERS // 2
    if len(text) <= MAX_TEXT_CHARACTERS:
        return masked(_COLOUR.sub("", text))
    # Masked first, with room to spare, so that the cut leaves no part of a secret.
    return storable(text[:MAX_TEXT_CHARACTERS])[:half] + CUT_MARK + storable(text[-MAX_TEXT_CHARACTERS:])[-half:]
