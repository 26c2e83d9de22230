"""The plan that tells the recorder what to probe."""

import time
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import msgspec

from proof_replay_hook.platforms import node_clock_ns
from proof_replay_server.languages.registry import Languages
from proof_replay_server.model.changes import ChangedStatement, Span
from proof_replay_server.model.layered import Layered
from proof_replay_server.model.trees import Tree, apply_delta

_HASH_PREFIX = 16
_Choices = tuple[tuple[Span, ...], ...]


def encode_plan(
    tree: Tree,
    languages: Languages,
    statements: Iterable[ChangedStatement],
    since_ms: float,
    *,
    counts_calls: bool,
    unplanned: Iterable[str] = (),
) -> bytes:
    """A script whose content the plan does not know is probed whole, and so are the `unplanned` ones."""
    units: dict[str, dict[_Choices, None]] = {}
    outlines = {}
    for statement in statements:
        if statement.outline:
            outlines[statement.file] = {"outline": statement.outline}
        around = (statement.swallowing.sequel, statement.swallowing.handler) if statement.swallowing else ()
        detections = filter(None, (statement.detection, statement.holder, *around))
        units.setdefault(statement.file, {}).update((tuple(own.choices()), None) for own in detections)
    changed = {
        path: {"hash": tree[path], "units": list(filter(None, own)), **outlines.get(path, {})}
        for path, own in units.items()
    }
    changed |= {path: {"hash": tree[path]} for path in unplanned if languages.is_measured(path, tree[path])}
    unchanged = _encode_scripts(apply_delta(tree, dict.fromkeys(changed)), languages)
    plan = {"since": since_ms, "countsCalls": counts_calls, "changed": changed, "unchanged": unchanged}
    # Deno cannot read the clock that stamps the records, only the wall clock.
    return msgspec.json.encode(plan | {"clockOffset": (time.time_ns() - node_clock_ns()) // 1000})


class _Members(NamedTuple):
    """The scripts of a tree as members of a JSON object, each with a comma after it."""

    text: bytes
    paths: list[str]
    # Where each begins, and where the last ends.
    offsets: Sequence[int]


def _encode_scripts(tree: Layered[str], languages: Languages) -> msgspec.Raw:
    """A hook waits for this after each edit, so the text is made once, and then only patched."""
    shared = tree.foundation.derived(partial(_members, languages), key=_Members)
    text, parts, start = memoryview(shared.text), list[bytes | memoryview](), 0
    for path in sorted(tree.layer):
        position = bisect_left(shared.paths, path)
        if shared.paths[position : position + 1] == [path]:
            parts.append(text[start : shared.offsets[position]])
            start = shared.offsets[position + 1]
    parts += text[start:], _members(languages, tree.layer).text
    *others, last = [part for part in parts if part] or [b""]
    return msgspec.Raw(b"".join([b"{", *others, last[:-1], b"}"]))


def _members(languages: Languages, files: Mapping[str, str | None]) -> _Members:
    scripts = {path: digest for path, digest in files.items() if digest and languages.is_measured(path, digest)}
    paths = sorted(scripts)
    members = [msgspec.json.encode({path: scripts[path][:_HASH_PREFIX]})[1:-1] + b"," for path in paths]
    return _Members(b"".join(members), paths, array("Q", accumulate(map(len, members), initial=0)))
