"""Use case: record what somebody says. A claim is shown, and never counted."""

import json
import secrets
from collections.abc import Sequence
from typing import Any, NoReturn

from proof_replay_server.app.context import Context
from proof_replay_server.app.runs import resolve_run_id
from proof_replay_server.model.errors import BadInput
from proof_replay_server.model.events import FACT_ID_PREFIX, STATUSES, Event, NewEvent, Origin
from proof_replay_server.model.limits import MAX_EVENT_BYTES, MAX_JSON_DEPTH, MIB


def record_claim(
    context: Context, *, run_id: str, event_id: str, event_type: str, status: str, node_ids: Sequence[str], data: str
) -> Event:
    if sum(len(text.encode()) for text in (event_id, event_type, data, *node_ids)) > MAX_EVENT_BYTES:
        raise BadInput(f"the event is over {MAX_EVENT_BYTES // MIB} MiB")
    if not event_type.strip():
        raise BadInput("the event's type is empty")
    if status and status not in STATUSES:
        raise BadInput(f"{status!r} is not a status: use one of {', '.join(STATUSES)}")
    if event_id.startswith(FACT_ID_PREFIX):
        raise BadInput(f"ids that begin with {FACT_ID_PREFIX} are the daemon's own")
    claim = NewEvent(
        id=event_id or f"evt_{secrets.token_hex(9)}",
        run_id=resolve_run_id(context, run_id, may_be_closed=False),
        origin=Origin.CLAIM,
        type=event_type,
        status=status or "observed",
        node_ids=tuple(node_ids),
        data_json=_checked_json(data or "{}"),
    )
    return context.events.append(claim)[0]


def _checked_json(text: str) -> str:
    too_deep = BadInput(f"the event's data is nested more than {MAX_JSON_DEPTH} levels deep")
    try:
        value = json.loads(text, parse_constant=_refuse_constant)
    except RecursionError as error:
        raise too_deep from error
    except ValueError as error:
        raise BadInput(f"the event's data is not valid JSON: {error}") from error
    if not isinstance(value, dict):
        raise BadInput("the event's data must be a JSON object")
    level: list[Any] = [value]
    for _ in range(MAX_JSON_DEPTH):
        values = (v for item in level for v in (item.values() if isinstance(item, dict) else item))
        level = [inner for inner in values if isinstance(inner, dict | list)]
    if level:
        raise too_deep
    return text


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is no JSON value")
