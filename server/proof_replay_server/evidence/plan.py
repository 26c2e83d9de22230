"""The plan that tells the recorder what to probe."""

import time
from collections.abc import Iterable

import msgspec

from proof_replay_hook.platforms import node_clock_ns
from proof_replay_server.languages.registry import Languages
from proof_replay_server.model.changes import ChangedStatement, Span
from proof_replay_server.model.trees import Tree

_HASH_PREFIX = 16
_Choices = tuple[tuple[Span, ...], ...]


def encode_plan(
    tree: Tree, languages: Languages, statements: Iterable[ChangedStatement], since_ms: float, *, counts_calls: bool
) -> bytes:
    """A script whose content the plan does not know is probed whole."""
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
    unchanged = {
        path: digest[:_HASH_PREFIX]
        for path, digest in tree.items()
        if path not in changed and languages.is_measured(path, digest)
    }
    plan = {"since": since_ms, "countsCalls": counts_calls, "changed": changed, "unchanged": unchanged}
    # Deno cannot read the clock that stamps the records, only the wall clock.
    return msgspec.json.encode(plan | {"clockOffset": (time.time_ns() - node_clock_ns()) // 1000})
