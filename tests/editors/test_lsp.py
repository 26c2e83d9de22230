import asyncio
import os
import signal

import pytest
import pytest_lsp
from lsprotocol import types as lsp

from support import components, fees
from support.agent import Agent
from support.project import PROOF_REPLAY

CAP = 'if (days > 10) {\r\n    return "😀".length * 10;\r\n  }\r\n  return days * 2;'


class Editor:
    def __init__(self, project, client):
        self.project, self.client, self.statuses = project, client, []
        client.feature("proofReplay/status")(lambda status: self.statuses.append(status.state))

    def uri(self, name):
        return (self.project.root / name).as_uri()

    def open(self, name):
        item = lsp.TextDocumentItem(self.uri(name), "javascript", 1, self.project.read(name))
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))

    def type(self, name, text):
        document = lsp.VersionedTextDocumentIdentifier(version=2, uri=self.uri(name))
        changes = [lsp.TextDocumentContentChangeWholeDocument(text)]
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, changes))

    def marks(self, name):
        return [(found.code, str(found.range)) for found in self.client.diagnostics.get(self.uri(name), [])]

    async def lenses(self, name):
        found = await self.client.text_document_code_lens_async(lsp.CodeLensParams(self.named(name)))
        return [(lens.range.start.line, lens.command.title) for lens in found]

    def named(self, name):
        return lsp.TextDocumentIdentifier(self.uri(name))

    async def command(self, name):
        return await self.client.workspace_execute_command_async(lsp.ExecuteCommandParams(f"proofReplay.{name}", []))

    async def until(self, condition):
        async with asyncio.timeout(30):
            while not condition():
                await asyncio.sleep(0.02)

    async def state_becomes(self, state):
        await self.until(lambda: self.statuses[-1:] == [state])


@pytest.fixture
async def editor(buggy):
    client = await pytest_lsp.ClientServerConfig([PROOF_REPLAY, "lsp"], server_env=buggy.env).start()
    editor = Editor(buggy, client)
    abilities = pytest_lsp.client_capabilities("visual-studio-code")
    client.feature(lsp.WORKSPACE_CODE_LENS_REFRESH)(lambda *_: None)
    await client.initialize_session(lsp.InitializeParams(abilities, root_uri=buggy.root.as_uri()))
    yield editor
    await client.shutdown_session()
    await client.stop()


async def test_it_follows_a_fix_from_no_run_to_a_survivor(editor):
    project = editor.project
    await editor.state_becomes("idle")
    assert not (project.root / ".proof-replay").exists()
    assert editor.client.messages == []
    project.write({fees.SOURCE: ("\ufeff" + project.read(fees.SOURCE).replace("\n", "\r\n")).encode()}).start()
    project.append(fees.TESTS, fees.REGRESSION_TEST)
    project.red()
    await editor.until(lambda: editor.marks(fees.TESTS) == [("failing_test", "8:0-8:33")])

    project.edit(fees.SOURCE, "return days * 1;", CAP)
    editor.open(fees.SOURCE)
    await editor.until(lambda: len(editor.marks(fees.SOURCE)) == 3)
    assert await editor.lenses(fees.SOURCE) == [(0, "Stale: the files have changed since the tests ran")]
    assert await editor.command("runTests") == 0
    # The emoji is two units of UTF-16.
    await editor.until(lambda: editor.marks(fees.SOURCE) == [("not_executed", "5:4-5:28")])
    assert editor.marks(fees.TESTS) == []
    assert await editor.lenses(fees.SOURCE) == [(0, "Not run: 1 of 3 changed statements")]
    hover = await editor.client.text_document_hover_async(
        lsp.HoverParams(editor.named(fees.SOURCE), lsp.Position(7, 4))
    )
    assert hover.contents.value.splitlines() == [
        f'Ran in "charges two a day" ({fees.TESTS})',
        f"lateFee was run by {fees.TESTS}",
    ]

    editor.type(fees.SOURCE, "\r\n" + project.read(fees.SOURCE))
    await editor.until(lambda: editor.marks(fees.SOURCE) == [])
    assert await editor.lenses(fees.SOURCE) == []
    editor.type(fees.SOURCE, project.read(fees.SOURCE))
    await editor.until(lambda: editor.marks(fees.SOURCE))

    os.kill(project.workspace.start_daemon().pid, signal.SIGKILL)
    await editor.state_becomes("unavailable")
    await editor.state_becomes("blocked")
    project.append(fees.TESTS, 'test("caps", () => { assert.equal(lateFee(99), 20); });')
    project.test()
    await editor.state_becomes("proven")
    assert (await editor.lenses(fees.SOURCE))[0][1].startswith('Proven by "charges two a day"')
    project.challenge("--mutate", expect=2)
    await editor.until(lambda: editor.marks(fees.SOURCE) == [("survivor", "4:2-4:18")])
    assert (await editor.command("openDashboard")).startswith("http://127.0.0.1:")
    project.assert_proven()
    await editor.state_becomes("idle")
    assert editor.marks(fees.SOURCE) == []
    project.cli("claude", "install")
    agent = Agent(project).begin()
    agent.edit(fees.SOURCE, "days * 2", "days * 3")
    await editor.state_becomes("blocked")
    agent.edit(fees.SOURCE, "days * 3", "days * 2")
    await editor.state_becomes("idle")


@pytest.mark.wide
async def test_it_marks_the_branch_of_a_template_that_was_not_rendered(editor):
    project, stack = editor.project, components.VUE_IN_JSDOM
    (project.root / fees.TESTS).unlink()
    stack.install(project).write(stack.tests('test("shows", () => show(Fee, { days: 3 }));')).start()
    project.edit(stack.path, "</p>\n", '</p>\n    <b v-if="days > 10">Overdue</b>\n')
    project.test("npm", "test")
    editor.open(stack.path)
    await editor.until(lambda: editor.marks(stack.path) == [("not_executed", "12:4-12:35")])
    assert (0, "Not run: 1 of 2 changed statements") in await editor.lenses(stack.path)
