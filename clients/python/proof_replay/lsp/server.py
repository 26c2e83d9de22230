"""The LSP handlers: diagnostics, code lenses, hovers, two commands and a status notification."""

import asyncio
import atexit
import shlex
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from proof_replay.errors import ProofReplayError
from proof_replay.lsp.follower import NO_RUN, Finding, Follower
from proof_replay.lsp.placing import Placed, diagnostics, place
from proof_replay.lsp.programs import Dashboard, run_recorded
from proof_replay.roots import find_root
from proof_replay.types import Marks
from proof_replay.wording import caveats, one_line, short_status
from proof_replay.workspace import Workspace
from proof_replay_hook.platforms import real_path
from proof_replay_stubs.version import VERSION

RUN_TESTS, OPEN_DASHBOARD, STATUS = "proofReplay.runTests", "proofReplay.openDashboard", "proofReplay/status"


class ProofServer(LanguageServer):
    project: Workspace

    def __init__(self) -> None:
        super().__init__("proof-replay", VERSION, lsp.TextDocumentSyncKind.Full)
        self.finding: Finding = NO_RUN
        self._published: dict[str, list[lsp.Diagnostic]] = {}
        self._status: dict[str, str] = {}

    def path_of(self, uri: str) -> str:
        path = Path(real_path(to_fs_path(uri) or "/"))
        return str(path.relative_to(self.project.root)) if path.is_relative_to(self.project.root) else ""

    def placed(self, uri: str) -> Placed:
        # pygls keeps each document under its URI with the escapes decoded.
        path, document = self.path_of(uri), self.workspace.text_documents.get(unquote(uri))
        files = self.finding.files if isinstance(self.finding, Marks) else []
        with suppress(OSError):
            for file in (file for file in files if file.path == path):
                text = document.source if document else (self.project.root / path).read_bytes().decode(errors="replace")
                return place(file, text, self.workspace.position_codec.client_num_units)
        return []

    def show(self, finding: Finding) -> None:
        is_new, self.finding = finding != self.finding, finding
        self.publish()
        if isinstance(finding, Marks):
            verdict = finding.verdict
            state = "proven" if verdict.proven else "passed" if verdict.passed else "blocked"
            state = "idle" if verdict.neutral else state
            status = {"state": state, "text": short_status(verdict), "nextStep": verdict.next_step or ""}
            status["caveats"] = caveats(verdict)
        else:
            status = {"state": "idle" if finding == NO_RUN else "unavailable", "text": finding, "nextStep": ""}
            status["caveats"] = ""
        if status != self._status:
            self._status = status
            self.protocol.notify(STATUS, status)
        if is_new:
            self.refresh_lenses()

    def publish(self) -> None:
        # An editor may have opened a file through a symbolic link, and expects diagnostics under that URI.
        open_as = {self.path_of(own.uri): own.uri for own in self.workspace.text_documents.values()}
        paths = [file.path for file in self.finding.files] if isinstance(self.finding, Marks) else []
        uris = [open_as.get(path) or (self.project.root / path).as_uri() for path in paths]
        wanted = {uri: found for uri in uris if (found := diagnostics(self.placed(uri)))}
        for uri in wanted.keys() | self._published.keys():
            if wanted.get(uri) != self._published.get(uri):
                self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, wanted.get(uri, [])))
        self._published = wanted

    def refresh_lenses(self) -> None:
        abilities = self.client_capabilities.workspace
        if abilities and abilities.code_lens and abilities.code_lens.refresh_support:
            self.workspace_code_lens_refresh(None)

    def observed_at(self, path: str, line: int) -> list[str]:
        with suppress(ProofReplayError):
            for node in self.project.graph.nodes(f"{path}:{line}").nodes:
                return [
                    f"{node.label} was run by {', '.join(seen.test_files) or 'a command'}{' (stale)' * seen.stale}"
                    for seen in node.observed
                ]
        return []

    def is_saved(self, uri: str) -> bool:
        with suppress(OSError):
            on_disk = (self.project.root / self.path_of(uri)).read_text("utf-8-sig", errors="replace")
            return on_disk == self.workspace.get_text_document(uri).source.lstrip("\ufeff").replace("\r\n", "\n")
        return False

    def tell(self, kind: lsp.MessageType, message: str) -> None:
        self.window_show_message(lsp.ShowMessageParams(kind, f"Proof Replay: {message}"))


def build_server(root: str | None) -> ProofServer:
    server, dashboard = ProofServer(), Dashboard()
    atexit.register(dashboard.close)

    @server.feature(lsp.INITIALIZED)
    def follow(_: lsp.InitializedParams) -> None:
        folders = [to_fs_path(uri) for uri in server.workspace.folders]
        server.project = Workspace(find_root(root, Path(server.workspace.root_path or next(iter(folders), "") or ".")))
        loop = asyncio.get_running_loop()

        def hand_over(finding: Finding) -> None:
            # At shutdown the event loop closes while the follower's threads are still running.
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(server.show, finding)

        follower = Follower(server.project, hand_over)
        follower.start()
        atexit.register(follower.stop)

    for method in (lsp.TEXT_DOCUMENT_DID_OPEN, lsp.TEXT_DOCUMENT_DID_CHANGE, lsp.TEXT_DOCUMENT_DID_CLOSE):
        server.feature(method)(lambda _: server.publish())

    @server.feature(lsp.TEXT_DOCUMENT_CODE_LENS)
    def lenses(params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
        return [
            lsp.CodeLens(where, lsp.Command(title=one_line(mark.message, 160), command=RUN_TESTS))
            for mark, where in server.placed(params.text_document.uri)
            if mark.kind == "function"
        ]

    @server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION)
    def actions(params: lsp.CodeActionParams) -> list[lsp.Command]:
        lines = range(params.range.start.line, params.range.end.line + 1)
        has_mark = any(where.start.line in lines for _, where in server.placed(params.text_document.uri))
        return [lsp.Command(title="Run the affected tests", command=RUN_TESTS)] if has_mark else []

    @server.feature(lsp.TEXT_DOCUMENT_HOVER)
    async def hover(params: lsp.HoverParams) -> lsp.Hover | None:
        uri, line = params.text_document.uri, params.position.line + 1
        if not isinstance(server.finding, Marks) or not server.is_saved(uri):
            return None
        own = (m.message for m, _ in server.placed(uri) if m.line == line and m.kind in ("executed", "function"))
        lines = dict.fromkeys([*own, *await asyncio.to_thread(server.observed_at, server.path_of(uri), line)])
        return (
            lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, "\n".join(map(one_line, lines)))) if lines else None
        )

    @server.command(RUN_TESTS)
    async def run_tests() -> int | None:
        if not isinstance(marks := server.finding, Marks):
            server.tell(lsp.MessageType.Info, marks)
            return None
        code, output = await run_recorded(server.project.root, marks.verdict.run_id, marks.test_command, marks.test_cwd)
        server.window_log_message(lsp.LogMessageParams(lsp.MessageType.Log, output))
        kind = lsp.MessageType.Warning if code else lsp.MessageType.Info
        server.tell(kind, f"{shlex.join(marks.test_command)} exited with {code}")
        return code

    @server.command(OPEN_DASHBOARD)
    async def open_dashboard() -> str:
        address, window = await dashboard.open(server.project.root), server.client_capabilities.window
        if address.startswith("http:") and window and window.show_document and window.show_document.support:
            server.window_show_document(lsp.ShowDocumentParams(address, external=True))
        else:
            server.tell(lsp.MessageType.Info, address)
        return address

    return server
