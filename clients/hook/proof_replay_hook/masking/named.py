"""Secrets that are known by the name before them, as in `--token VALUE`, `DB_PASSWORD=VALUE` and `apiKey: "VALUE"`."""

import re
from collections.abc import Iterator

from proof_replay_hook.masking.formats import Span

# Where a name may end. It is searched for in lower case, which is several times as fast as ignoring case.
_CUE = re.compile(
    r"(?:pass(?:word|wd|phrase)?|pwd|secret|token|key(?:_base)?|credentials?|auth)(?=[\"'`\]\\ \t=:])"
    r"|bearer |basic |:\\?/\\?/|-u |--user "
)
_NAME_BACKWARDS = re.compile(r"[\w.-]*", re.ASCII)
_LONGEST_NAME = 60
_PASSWORD = r"pass(?:word|wd|phrase)|secret"
_TOKEN = r"token|(?:api|access|secret|private|auth|signing|encryption|master|license|account)[_-]?key(?:_base)?"
_OF_A_PASSWORD = re.compile(rf"(?:{_PASSWORD}|[_-](?:pass|pwd))$", re.IGNORECASE)
_OF_A_TOKEN = re.compile(rf"(?:{_TOKEN})$", re.IGNORECASE)
# `CACHE_KEY` is no secret, and `STRIPE_KEY` is. Only the value can tell.
_DOUBTFUL = re.compile(r"(?:_KEY|(?i:credentials?|\bpass|(?:\b|_)auth))$")
_OPTION = re.compile(rf"--(?!no-)[\w-]{{0,30}}?(?i:{_PASSWORD}|{_TOKEN})|(?:\S{{0,200}}:)?_authToken")

_SHELL_WORD = r"""(?:'([^'\n]{1,500}+)'|\\?"([^"\\\n]{1,500}+)\\?"|["']?(?![-=,])([^\s"'`;&|<>)\\\x1b]{4,}+))"""
# What stands for a value in a shell, in a template or in code.
_NO_VALUE = r"""(?!\\?["']?(?:[$<{]|\.\.\.|[\w.]{1,40}\(|process\.env|(?:true|false|null|undefined|void)\b))"""
_AFTER_OPTION = re.compile(rf"(?:=|(?:[ \t]|\\\r?\n){{1,40}}+){_NO_VALUE}{_SHELL_WORD}")
_AFTER_VARIABLE = re.compile(rf"={_NO_VALUE}{_SHELL_WORD}")
_AFTER_FIELD = re.compile(
    r"""\\?["'`]?\]?[ \t]{0,20}+(?:=>|:=|={1,3}|:)[ \t]{0,20}+
    (?: \\?["'`]([^\s"'`\\]{8,}+)\\?["'`] | ([\w+/.~%!@#^*-]{8,}+=?=?)(?![^\s"'&;\\\x1b]) )""",
    re.VERBOSE | re.ASCII,
)
_AFTER_SCHEME = re.compile(r"([\w.~+/=-]{12,}+)", re.ASCII)
_IN_URL = re.compile(r"""[^\s/:@"'`]{0,100}+:([^\s/@"'`]{1,200}+)@""")
_AFTER_USER = re.compile(r"""["']?[^\s:"']{0,100}+:([^\s"'`;&|<>)\\]{3,200}+)""")

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_TEMPLATE = re.compile(r"\$\{|\{\{|^[<\[{]|^\$[A-Za-z_]+$|^\.{0,2}/[\w.-]{1,20}/|://|^([x*.])\1+$")
_NAMING_WORDS = frozenset({"password", "passwd", "passphrase", "pass", "pwd", "secret", "token", "key", "credential"})


def may_name_a_secret(document: str) -> bool:
    """A quick look at a JSON text, which saves reading its strings one by one."""
    return bool(_CUE.search(_lowered(document)))


def after_names(text: str) -> Iterator[Span]:
    lowered, position = _lowered(text), 0
    while cue := _CUE.search(lowered, position):
        value = _value_after(text, cue[0], cue.end())
        position = value.end() if value else cue.end()
        if value:
            yield value.span(value.lastindex or 0)


def is_secret_option(word: str) -> bool:
    return len(word) < 250 and bool(_OPTION.fullmatch(word))


def is_secret_field(name: str, value: str) -> bool:
    """Whether a literal under this name in code or data is a secret. In `token: "access_token"` it is not."""
    if len(value) < 8 or not value.isascii() or " " in value or "\n" in value:
        return False
    if _OF_A_PASSWORD.search(name):
        return not (_TEMPLATE.search(value) or _is_placeholder(value))
    is_named = _OF_A_TOKEN.search(name) or (len(value) >= 16 and _DOUBTFUL.search(name))
    return bool(is_named) and not (_TEMPLATE.search(value) or _reads_as_words(value) or _is_placeholder(value))


def _value_after(text: str, cue: str, end: int) -> re.Match[str] | None:
    if cue.startswith((":", "-")):
        is_url = cue.startswith(":")
        is_login = is_url or "curl " in text[max(0, end - 300) : end]
        found = (_IN_URL if is_url else _AFTER_USER).match(text, end) if is_login else None
        return found if found and not (_TEMPLATE.search(found[1]) or _is_placeholder(found[1])) else None
    if cue.endswith(" ") or text[max(0, end - 20) : end].lower() == "authorization: token":
        found = _AFTER_SCHEME.match(text, end + (not cue.endswith(" ")))
        return found if found and not _reads_as_words(found[1]) else None
    name = _name_before(text, end)
    if is_secret_option(name) and (found := _AFTER_OPTION.match(text, end)):
        return found
    is_variable = name.isupper() and "." not in name and (_OF_A_PASSWORD.search(name) or _OF_A_TOKEN.search(name))
    if is_variable and (found := _AFTER_VARIABLE.match(text, end)):
        return found
    found = _AFTER_FIELD.match(text, end)
    # Without quotes it may be code, as in `password: credentials.password`.
    if found is None or (found[2] and not _is_literal(found[2])):
        return None
    return found if is_secret_field(name, found[1] or found[2]) else None


def _name_before(text: str, end: int) -> str:
    found = _NAME_BACKWARDS.match(text[max(0, end - _LONGEST_NAME) : end][::-1])
    return found[0][::-1] if found else ""


def _is_literal(bare: str) -> bool:
    is_member = "." in bare and all(part.isidentifier() and len(part) < 20 for part in bare.split("."))
    has_digit = any(map(str.isdecimal, bare))
    return not is_member and (has_digit or not _reads_as_words(bare))


def _is_placeholder(value: str) -> bool:
    """It says what belongs there, as `your-password` does. `Password1` is somebody's password."""
    words = _WORD.findall(value)
    return not any(map(str.isdecimal, words)) and not _NAMING_WORDS.isdisjoint(map(str.lower, words))


def _reads_as_words(value: str) -> bool:
    """A name that a person wrote has few breaks between letters, capitals and digits. A random key has many."""
    words = _WORD.findall(value)
    numbers = [word for word in words if word.isdecimal()]
    if len(numbers) > 1 + len(words) // 6 or any(len(number) > 3 for number in numbers):
        return False
    letters = [len(word) for word in words if not word.isdecimal()]
    return not words or (bool(letters) and max(letters) <= 16 and sum(letters) >= 3.3 * len(letters))


def _lowered(text: str) -> str:
    """Unlike `str.lower`, this keeps every offset."""
    return text.encode("ascii", "replace").lower().decode()
