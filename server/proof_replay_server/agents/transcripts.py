"""What is taken from an agent's transcript: token counts by message, and the calls that spawned subagents."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from proof_replay_server.agents.claude import ACTIONS
from proof_replay_server.agents.payload import Payload
from proof_replay_server.model.errors import BadInput
from proof_replay_server.model.hook_events import Action
from proof_replay_server.model.session_events import Spawned, TokenUsage

# Most rows have no counts, and are not parsed.
_MARKS = {"claude": b'"usage"', "codex": b'"token_usage_record"', "gemini": b'"tokens"'}


@dataclass
class Excerpt:
    # By message id. A message takes several rows, and the last has its final counts.
    usage: dict[str, TokenUsage] = field(default_factory=dict)
    spawns: list[Spawned] = field(default_factory=list)


def has_reader(provider: str) -> bool:
    return provider in _MARKS


def read_rows(provider: str, lines: Iterable[bytes]) -> Excerpt:
    excerpt = Excerpt()
    read_row = {"claude": _claude_row, "codex": _codex_row, "gemini": _gemini_row}[provider]
    for line in lines:
        if _MARKS[provider] in line:
            try:
                read_row(Payload.parse(line), excerpt)
            except BadInput:
                continue
    excerpt.usage.pop("", None)
    return excerpt


def _claude_row(row: Payload, excerpt: Excerpt) -> None:
    message = row.part("message")
    if "usage" in message:
        names = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        excerpt.usage[message.name("id")] = TokenUsage(*_counts(message.part("usage"), *names))
    for block in message.parts("content"):
        if block.name("type") == "tool_use" and ACTIONS.get(block.name("name")) is Action.SPAWN:
            given = block.part("input")
            excerpt.spawns.append(
                Spawned(
                    agent_id=row.name("agentId"),
                    summary=given.text("description"),
                    tool_use_id=block.name("id"),
                    agent_type=given.name("subagent_type"),
                    prompt=given.text("prompt"),
                    reconstructed=True,
                )
            )


def _codex_row(row: Payload, excerpt: Excerpt) -> None:
    record = row.part("payload")
    if row.name("type") == "token_usage_record":
        names = ("input_tokens", "output_tokens", "cache_write_input_tokens", "cached_input_tokens")
        whole_input, output, written, cached = _counts(record.part("usage"), *names)
        usage = TokenUsage(max(0, whole_input - written - cached), output, written, cached)
        excerpt.usage[record.name("response_id")] = usage


def _gemini_row(row: Payload, excerpt: Excerpt) -> None:
    if "tokens" in row:
        whole_input, output, thoughts, cached = _counts(row.part("tokens"), "input", "output", "thoughts", "cached")
        excerpt.usage[row.name("id")] = TokenUsage(max(0, whole_input - cached), output + thoughts, 0, cached)


def _counts(usage: Payload, *names: str) -> list[int]:
    return [max(0, usage.number(name) or 0) for name in names]
