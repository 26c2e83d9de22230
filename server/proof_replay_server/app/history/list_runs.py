"""Use case: a page of runs, newest first, without reading their whole record."""

import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.model.events import Event, EventType, RunStarted
from proof_replay_server.model.session_events import (
    CycleClosed,
    CycleOpened,
    Delivery,
    RunVerified,
    SessionStarted,
    StopSeen,
)
from proof_replay_server.model.sessions import IMPORTED_PROVIDER, RunSummary
from proof_replay_server.sessions.delivered import delivered_files
from proof_replay_server.sessions.imported import imported_prompt, imported_session_id

_PAGE = 50
_PROMPT_LENGTH = 300


class _Session(NamedTuple):
    id: str
    provider: str
    external_id: str
    title: str
    ordinals: dict[str, int]


def list_runs(ledger: Ledger, before_seq: int, search: str, *, imported: bool) -> list[RunSummary]:
    words, before_seq = search.casefold().split(), before_seq or sys.maxsize
    if imported:
        runs = (run for run in reversed(_imported_runs(ledger)) if run.seq < before_seq)
        return list(islice((run for run in runs if _has(words, run.prompt, run.run_id, run.provider)), _PAGE))
    summaries = RunSummaries(ledger)
    # A search for a run's id need not read all the runs after it.
    is_run_id = search.startswith("run_") and ledger.events.has_run(search)
    named = (own for own in ledger.events.facts(search, 0, EventType.RUN_STARTED) if own.seq < before_seq)
    openings = named if is_run_id else _openings(ledger, before_seq)
    found = (opening for opening in openings if summaries.matches(opening, words))
    return [summaries.of(opening) for opening in islice(found, _PAGE)]


class RunSummaries:
    """It reads each session once, so it serves for one answer only."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._agents_session = cache(self._read_session)

    def matches(self, opening: Event, words: list[str]) -> bool:
        started = opening.data(RunStarted)
        session = self._session_of(opening, started)
        return _has(words, started.prompt, opening.run_id, session.id, session.provider, session.external_id)

    def of(self, opening: Event) -> RunSummary:
        started, run_id = opening.data(RunStarted), opening.run_id
        if started.cycle:
            closing, stop = self._last(run_id, EventType.CYCLE_CLOSED), self._last(run_id, EventType.AGENT_STOPPED)
            standing = stop.data(StopSeen).standing if stop else None
        else:
            closing, block = self._last(run_id, EventType.RUN_COMPLETED), self._last(run_id, EventType.RUN_BLOCKED)
            closing = None if closing and block and block.seq > closing.seq else closing
            verified = self._last(run_id, EventType.VERIFICATION_PASSED) if closing else None
            standing = verified.data(RunVerified).standing if verified else None
        closed = closing.data(CycleClosed) if closing else None
        left = (
            self._ledger.blobs.get_value(closed.delivery_blob, Delivery) if closed and not closed.is_settled else None
        )
        session = self._session_of(opening, started)
        return RunSummary(
            run_id=run_id,
            session_id=session.id,
            provider=session.provider,
            prompt=started.prompt[:_PROMPT_LENGTH],
            started_at=opening.timestamp,
            seq=opening.seq,
            is_open=not (closing or self._last(run_id, EventType.RUN_COLLECTED)),
            standing=standing.value if standing else "",
            closed_seq=closing.seq if closing else 0,
            session_title=session.title[:_PROMPT_LENGTH],
            external_session_id=session.external_id,
            ordinal=session.ordinals.get(run_id, 1),
            is_interrupted=left is not None,
            unsettled_files=len(delivered_files(left, [])) if left else 0,
        )

    def _session_of(self, opening: Event, started: RunStarted) -> _Session:
        if started.cycle:
            return self._agents_session(started.cycle.session_id)
        return _Session(opening.run_id.replace("run_", "session_", 1), "manual", "", started.prompt, {})

    def _read_session(self, session_id: str) -> _Session:
        events = self._ledger.events
        run_ids = [event.data(CycleOpened).run_id for event in events.facts(session_id, 0, EventType.CYCLE_OPENED)]
        beginning = self._last(session_id, EventType.SESSION_STARTED)
        started = beginning.data(SessionStarted) if beginning else SessionStarted(provider="", external_session_id="")
        title = events.page(run_ids[0], 0, 1)[0].data(RunStarted).prompt if run_ids else ""
        ordinals = {run_id: ordinal for ordinal, run_id in enumerate(run_ids, 1)}
        return _Session(session_id, started.provider, started.external_session_id, title, ordinals)

    def _last(self, run_id: str, event_type: EventType) -> Event | None:
        return next(reversed(self._ledger.events.facts(run_id, 0, event_type)), None)


def _openings(ledger: Ledger, before_seq: int) -> Iterator[Event]:
    while page := ledger.events.run_openings(before_seq, _PAGE):
        yield from page
        before_seq = page[-1].seq


def _has(words: list[str], *texts: str) -> bool:
    text = "\n".join(texts).casefold()
    return all(word in text for word in words)


def _imported_runs(ledger: Ledger) -> list[RunSummary]:
    runs, titles, counts = [], dict[str, str](), Counter[str]()
    for opening in ledger.events.imported_openings():
        session_id, prompt = imported_session_id(opening), imported_prompt(opening)[:_PROMPT_LENGTH]
        counts[session_id] += 1
        runs.append(
            RunSummary(
                run_id=opening.run_id,
                session_id=session_id,
                provider=IMPORTED_PROVIDER,
                prompt=prompt,
                started_at=opening.timestamp,
                seq=opening.seq,
                is_open=False,
                standing="",
                closed_seq=0,
                session_title=titles.setdefault(session_id, prompt),
                ordinal=counts[session_id],
            )
        )
    return runs
