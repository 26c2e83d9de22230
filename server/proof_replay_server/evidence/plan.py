"""The plan that tells the recorder what to probe."""

from collections.abc import Iterable

import msgspec

from proof_replay_server.model.changes import ChangedStatement, Span
from proof_replay_server.model.trees import Tree, is_script

_HASH_PREFIX = 16


class FilePlan(msgspec.Struct):
    hash: str
    targets: list[tuple[Span, ...]] = []
    counters: list[Span] = []


def encode_plan(tree: Tree, statements: Iterable[ChangedStatement], since_ms: float) -> bytes:
    """A script whose content the plan does not know is probed whole."""
    changed: dict[str, FilePlan] = {}
    for statement in statements:
        plan = changed.setdefault(statement.file, FilePlan(tree[statement.file]))
        plan.targets += filter(None, (statement.spans, statement.witnesses))
        plan.counters += filter(None, [statement.counter])
    unchanged = {
        path: digest[:_HASH_PREFIX] for path, digest in tree.items() if is_script(path) and path not in changed
    }
    return msgspec.json.encode({"since": since_ms, "changed": changed, "unchanged": unchanged})
