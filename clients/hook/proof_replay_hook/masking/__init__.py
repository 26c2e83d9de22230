"""The one place that masks secrets.

It is in the hook client's package because that client masks what it spools, and can import only the standard library.
The daemon uses it too.

A stored mask has a tag, which is a short hash of the secret. So two commands that differ only in a secret stay two
commands. What is shown has no tags, since a weak password could be guessed from one.
"""

import json
import re
from collections.abc import Callable, Sequence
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
_NAMES_A_PLACE = re.compile(
    r"(?:paths?|(?<!original)files?|edits|cwd|roots|projects|transcript|knownFailures)$", re.IGNORECASE
)
# Fields in which the agents' tools pass what a file holds.
_HOLDS_CONTENT = re.compile(r"content|(?:old|new)_?str(?:ing)?|originalFile|file_text|lines|diff", re.IGNORECASE)
_WORD = re.compile(r"[\w.-]+")
# A line such as `NAME=value`, also as grep, a diff or a numbered listing gives it.
_SETTING = re.compile(
    r"""^(?:[\w./-]++:(?:\d++:)?|[ \t\d+→-]*+)(?:export[ ]++)?[A-Za-z_][\w.-]*+[ \t]*+=[ \t]*+
    ("[^"\n]++"|'[^'\n]++'|\S++)""",
    re.VERBOSE | re.MULTILINE,
)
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

    def mask(key: str, before: str, text: str) -> str:
        if keeps_places and _NAMES_A_PLACE.search(key):
            return text
        return _mask_of(text) if is_secret_field(key, text) and not has_mask(text) else _masked_after(before, text)

    return _with_each_string(document, mask)


def masked_payload(document: str) -> str:
    """A hook's payload. If it names a file of secrets, what it quotes of any file goes too."""

    def mask(key: str, _: str, text: str) -> str:
        if _HOLDS_CONTENT.fullmatch(key) and text:
            return MASK
        # A command's first line may begin with a variable, by which a test run is told from another.
        first, line_end, rest = text.partition("\n") if key == "command" else ("", "", text)
        return first + line_end + masked_settings(rest)

    is_about_secrets = names_a_file_of_secrets(document)
    return masked_json(_with_each_string(document, mask) if is_about_secrets else document, keeps_places=True)


def masked_settings(text: str) -> str:
    """For a text that quotes a file of secrets: masks the value of each line such as `NAME=value`."""

    def replacement(found: re.Match[str]) -> str:
        return found[0] if has_mask(found[1]) else found[0].removesuffix(found[1]) + _mask_of(found[1])

    return _SETTING.sub(replacement, text)


def names_a_file_of_secrets(text: str) -> bool:
    return any(map(holds_secrets, set(_WORD.findall(text)) - {"process.env", "import.meta.env"}))


def holds_secrets(path: str) -> bool:
    """Any value in such a file may be a secret, so none of it is shown."""
    return bool(_FILE_OF_SECRETS.search(path))


def _with_each_string(document: str, mask: Callable[[str, str, str], str]) -> str:
    """`mask` takes a string's key, the string before it in the same list, and the string."""
    key = before = ""

    def replacement(found: re.Match[str]) -> str:
        nonlocal key, before
        text = _decoded(found[1])
        if found[2]:
            key, before = text[-100:], ""
            return found[0]
        safe, before = mask(key, before, text), text
        return found[0] if safe == text else json.dumps(safe)

    return _JSON_STRING.sub(replacement, document)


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
