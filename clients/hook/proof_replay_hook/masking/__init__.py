"""The one place that masks secrets.

It is in the hook client's package because that client masks what it spools, and can import only the standard library.
The daemon uses it too.

A stored mask has a tag, which is a short hash of the secret. So two commands that differ only in a secret stay two
commands. What is shown has no tags, since a weak password could be guessed from one.
"""

import json
import re
from collections.abc import Sequence
from hashlib import sha256
from itertools import pairwise

from proof_replay_hook.masking.formats import in_known_formats, in_private_keys
from proof_replay_hook.masking.named import after_names, is_secret_field, is_secret_option, may_name_a_secret

MASK = "[masked]"
_MASK_START = MASK[:-1]
# A text may have been cut inside a tag.
_TAGGED = re.compile(r"\[masked:[0-9a-f]{0,8}\]?")
_SHORTEST = len("TOKEN=1234")
_JSON_STRING = re.compile(r'("(?:[^"\\]++|\\.)*+"?)(\s*+:)?', re.DOTALL)
# Fields whose text is used to find a file or a test again.
_NAMES_A_PLACE = re.compile(r"(?:paths?|files?|edits|cwd|roots|projects|transcript|knownFailures)$", re.IGNORECASE)
_FILE_OF_SECRETS = re.compile(
    r"""(?:^|/)(?:
        \.env[^/]* | \.dev\.vars[^/]* | [._]netrc | \.pgpass | \.git-credentials | id_(?:rsa|dsa|ecdsa|ed25519)
        | [^/]*\.(?:env(?:\.local)? | key | tfvars)
    )$""",
    re.VERBOSE | re.IGNORECASE,
)


def masked(text: str) -> str:
    """The text as it may be stored. It keeps its lines, and masking it again changes nothing."""
    if len(text) < _SHORTEST:
        return text
    parts, position = [], 0
    spans = [*in_known_formats(text), *in_private_keys(text), *after_names(text)]
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if end > position and not text.startswith(_MASK_START, start):
            parts += [text[position:start], _mask_of(text[max(start, position) : end])]
            position = end
    return "".join([*parts, text[position:]])


def shown(text: str) -> str:
    """The text as it may leave the daemon."""
    return without_tags(masked(text))


def without_tags(text: str) -> str:
    return _TAGGED.sub(MASK, text)


def has_mask(text: str) -> bool:
    return _MASK_START in text


def masked_words(words: Sequence[str]) -> tuple[str, ...]:
    """A command's words. Only the word before a value tells that it is a secret, as in `--token VALUE`."""
    return tuple(_masked_after(before, word) for before, word in pairwise(("", *words)))


def masked_json(document: str, *, keeps_places: bool = False) -> str:
    """Masks each string of a JSON text, and leaves every other byte as it is, even if the text is not valid."""
    if not ("PRIVATE KEY" in document or may_name_a_secret(document) or any(in_known_formats(document))):
        return document
    key = before = ""

    def replacement(found: re.Match[str]) -> str:
        nonlocal key, before
        text = _decoded(found[1])
        if found[2]:
            key, before = text[-100:], ""
            return found[0]
        if keeps_places and _NAMES_A_PLACE.search(key):
            return found[0]
        safe = _mask_of(text) if is_secret_field(key, text) and not has_mask(text) else _masked_after(before, text)
        before = text
        return found[0] if safe == text else json.dumps(safe)

    return _JSON_STRING.sub(replacement, document)


def holds_secrets(path: str) -> bool:
    """Any value in such a file may be a secret, so none of it is shown."""
    return bool(_FILE_OF_SECRETS.search(path))


def _masked_after(before: str, word: str) -> str:
    is_value = word[:1] not in ("", "-", "$") and not word.startswith(_MASK_START)
    return _mask_of(word) if is_value and is_secret_option(before) else masked(word)


def _mask_of(secret: str) -> str:
    return f"{_MASK_START}:{sha256(secret.encode(errors='replace')).hexdigest()[:8]}]"


def _decoded(literal: str) -> str:
    try:
        return str(json.loads(literal, strict=False)) if "\\" in literal else literal[1:].removesuffix('"')
    except ValueError:
        return literal[1:].removesuffix('"')
