"""What the gateway answers: the daemon's read-only calls, the npm tool's JSON routes, and the page's files."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from anyio import to_thread
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from proof_replay.connection import call
from proof_replay.conversion import to_json
from proof_replay.errors import ProofReplayError
from proof_replay.types import RunSummary
from proof_replay.watch import Watch
from proof_replay.web.stream import server_sent
from proof_replay.workspace import Workspace

PAGE_FOLDER = Path(__file__).with_name("static")

_READ_ONLY = {
    "Daemon": ("GetStatus",),
    "Evidence": ("ListTestResults",),
    "Graph": (
        "GetContents",
        "GetDownstream",
        "GetMap",
        "GetNeighbourhood",
        "GetNodes",
        "ListCallees",
        "ListCallers",
        "ListRoutes",
        "Search",
    ),
    "Ledger": ("GetOutput", "ListEvents"),
    "Proof": ("GetFileText", "GetReport", "GetReview"),
    "Sessions": ("GetSession", "ListAlarms", "ListRuns"),
}
_MOST_REQUEST_BYTES = 1024 * 1024
_STATUS_CODES = {"bad-input": 400, "not-found": 404, "daemon-unavailable": 503}


def build_app(workspace: Workspace, watches: set[Watch]) -> Starlette:
    """Each open event stream adds its watch to `watches`, because the server cannot stop until they are closed."""

    def as_json(answer: Callable[[dict[str, str]], object]) -> Callable[[Request], Response]:
        return lambda request: Response(
            to_json(answer(dict(request.query_params)), None), media_type="application/json"
        )

    async def forward(request: Request) -> Response:
        service, method = request.path_params["service"], request.path_params["method"]
        if method not in _READ_ONLY.get(service, ()):
            raise ProofReplayError("the dashboard has no such call", "not-found")
        if not 0 <= _number(request.headers.get("content-length", "-1")) <= _MOST_REQUEST_BYTES:
            raise ProofReplayError("a request needs a Content-Length of at most 1 MiB", "bad-input")
        body, path = await request.body(), f"/proof_replay.v1.{service}/{method}"
        codecs: dict[str, Any] = {"request_serializer": bytes, "response_deserializer": bytes}
        reply = await to_thread.run_sync(call, workspace.root, lambda own: own.unary_unary(path, **codecs)(body))
        return Response(reply, media_type="application/proto")

    def stream(request: Request) -> Response:
        after = request.headers.get("last-event-id") or request.query_params.get("after") or "0"
        watch = workspace.watch(
            request.query_params.get("runId", ""), after_seq=None if after == "now" else _number(after)
        )
        events = server_sent(watch, watches, workspace.root if "heartbeat" in request.query_params else None)
        return StreamingResponse(events, media_type="text/event-stream")

    answers: dict[str, Callable[[dict[str, str]], object]] = {
        "health": lambda _: {"ok": True, "root": workspace.start_daemon().root},
        "graph": lambda _: workspace.graph.export(),
        "config": lambda _: workspace.config(),
        "runs": lambda _: list(map(_with_old_fields, workspace.runs())),
        "sessions": lambda _: list(workspace.sessions()),
        "session": lambda query: workspace.session(query.get("id", "")),
        "events": lambda query: list(workspace.events(query.get("runId", ""))),
        "proof": lambda query: workspace.evaluate(query.get("runId", "")),
    }
    routes = [
        *(Route(f"/api/{name}", as_json(answer)) for name, answer in answers.items()),
        Route("/api/stream", stream),
        Route("/rpc/{service}/{method}", forward, methods=["POST"]),
        Mount("/", StaticFiles(directory=PAGE_FOLDER, html=True)),
    ]
    return Starlette(routes=routes, exception_handlers={ProofReplayError: _refusal})


def _with_old_fields(run: RunSummary) -> dict[str, object]:
    status = "running" if run.is_open else "completed"
    return {"id": run.run_id, "status": status, "createdAt": run.started_at, **json.loads(to_json(run))}


def _number(text: str) -> int:
    try:
        return int(text)
    except ValueError as error:
        raise ProofReplayError(f"{text[:40]!r} is not a number", "bad-input") from error


def _refusal(_request: Request, error: Exception) -> Response:
    assert isinstance(error, ProofReplayError)
    return JSONResponse({"error": str(error), "slug": error.slug}, _STATUS_CODES.get(error.slug, 500))
