"""The dashboard and the language server, with 10,000 files and a session of 10,000 events."""

import asyncio
import json
import statistics
import time
from contextlib import closing

from lsprotocol import types as lsp
from msgspec.structs import replace
from pygls.lsp.client import LanguageClient

from benchmarks.suites import module_text
from benchmarks.timing import SCALE, report, scratch_project
from proof_replay.connection import call
from proof_replay_server.ledger.database import LedgerDatabase
from proof_replay_server.ledger.events import EventLog
from proof_replay_stubs.hooks_pb2 import HandleRequest
from proof_replay_stubs.hooks_pb2_grpc import HooksStub
from support import fees
from support.agent import Agent
from support.browser import SHOP, chromium, served
from support.project import PROOF_REPLAY

ROUNDS = 7
MOST_PLAYED = 10_000
# Resolves to the time, in the page's clock, of the first frame after a text is there.
SHOWN = """([selector, text]) => new Promise((done) => {
    const look = () => [...document.querySelectorAll(selector)].some((own) => own.textContent.includes(text))
        ? requestAnimationFrame(() => done([performance.now(), Date.now()])) : setTimeout(look, 5);
    look();
})"""
CONFIRMED = '[aria-label="Verdict"][aria-busy="false"]'


class QuickAgent(Agent):
    """It calls the daemon itself, with no hook process."""

    def hook(self, name, env=None, **fields):
        payload = {"session_id": self.id, "cwd": str(self.cwd), "hook_event_name": name} | fields
        if name == "SessionStart":
            return super().hook(name, env, **fields)
        request = HandleRequest(agent="claude", payload=json.dumps(payload).encode())
        return json.loads(call(self.project.root, lambda channel: HooksStub(channel).Handle(request)).output or "{}")


def repeat_reads(project, events):
    """Copies the reads in the ledger until there are that many events. Playing them all would take half an hour."""
    project.workspace.stop_daemon()
    with closing(LedgerDatabase(project.root / ".proof-replay/ledger.db")) as database:
        log = EventLog(database)
        reads = [event for event in log.all_facts() if event.type.startswith(("tool.", "node."))]
        while (number := log.last_seq()) < events:
            copies = (
                replace(own, id=f"{own.id}_{number}", data_json=own.data_json.replace("toolu_", f"toolu_{number}"))
                for own in reads
            )
            log.append(*copies)
    project.workspace.scan()


def large_session(project, files=10_000 * SCALE, events=10_000 * SCALE):
    paths = [f"packages/p{n % 12}/src/area{n % 40}/module{n}.js" for n in range(files)]
    project.write({path: module_text(n) + "module.exports = { run };" for n, path in enumerate(paths)})
    manifests = {n: {"name": f"p{n}", "dependencies": {f"p{n // 2}": "*"}} for n in range(12)}
    project.write({f"packages/p{n}/package.json": manifest for n, manifest in manifests.items()})
    project.write(fees.FILES | SHOP).edit("package.json", '"web"', '"web", "packages/*"')
    project.cli("claude", "install")
    project.workspace.scan()
    agent = QuickAgent(project).begin()
    # A read is three events.
    for path in paths[: min(events, MOST_PLAYED) // 3 + 1]:
        agent.read(path)
    if events > MOST_PLAYED:
        repeat_reads(project, events)
    agent.append(fees.TESTS, fees.REGRESSION_TEST)
    agent.run("node --test test/fee.test.js", expect=1)
    agent.edit(fees.SOURCE, "days * 1", "days * 2")
    return agent


def dashboard():
    with scratch_project() as project:
        agent = large_session(project)
        with served(project) as address, chromium() as browser:
            paints, confirmations, delays = [], [], []
            for _ in range(ROUNDS):
                page = browser.new_page()
                page.goto(address, wait_until="commit")
                # The changed line with its state is the last to come, after the verdict and its checks.
                paints.append(page.evaluate(SHOWN, [".file tr:has(.state button)", "days * 2"])[0] / 1000)
                confirmations.append(page.evaluate(SHOWN, [CONFIRMED, "NOT PROVEN"])[0] / 1000)
                # The folded timeline shows only the last event, once all have loaded.
                page.evaluate(SHOWN, [".timeline", f"note {len(delays) - 1};" if delays else "Edited"])
                page.wait_for_timeout(2000)
                for _ in range(3):
                    start, text = time.time(), f"note {len(delays)};"
                    project.workspace.append_event("note", {"summary": text})
                    delays.append(page.evaluate(SHOWN, [".timeline", text])[1] / 1000 - start)
                    page.wait_for_timeout(300)
                page.close()
        report("dashboard: first useful paint", 0, 0, statistics.median(paints), 1, " s")
        report("dashboard: until the verdict is confirmed", 0, 0, statistics.median(confirmations), None, " s")
        report("dashboard: an event, until it is on screen", 0, 0, statistics.median(delays) * 1000, 200, " ms")
        delay = asyncio.run(save_to_diagnostic(agent.project))
        report("editor: a save, until its diagnostic, in that session", 0, 0, delay * 1000, 200, " ms")


def scenario():
    with scratch_project() as project:
        agent = large_session(project, files=1000 * SCALE, events=0)
        # A skill is three events, and has a card of its own, where reads would fold into one.
        for number in range(10_000 * SCALE // 3):
            agent.use("Skill", skill=f"skill{number};")
        with served(project) as address, chromium() as browser:
            paints, delays = [], []
            for _ in range(ROUNDS):
                page = browser.new_page()
                page.goto(f"{address}#view=scenario", wait_until="commit")
                paints.append(page.evaluate(SHOWN, [".step", "skill"])[0] / 1000)
                page.wait_for_timeout(2000)
                start, text = time.time(), f"skill after {len(delays)};"
                agent.start_call("Skill", skill=text)
                delays.append(page.evaluate(SHOWN, [".step", text])[1] / 1000 - start)
                page.close()
        report("scenario: first paint of the lanes", 0, 0, statistics.median(paints), 1, " s")
        report("scenario: a step, until it is on screen", 0, 0, statistics.median(delays), 1, " s")


def editor():
    with scratch_project() as project:
        large_session(project, files=1000 * SCALE, events=500 * SCALE)
        delay = asyncio.run(save_to_diagnostic(project))
        report("editor: a save, until its diagnostic", 0, 0, delay * 1000, 300, " ms")


async def save_to_diagnostic(project):
    client, published, delays = LanguageClient("benchmark", "1"), asyncio.Queue(), []
    client.feature("proofReplay/status")(lambda _: None)
    client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params))
    await client.start_io(PROOF_REPLAY, "lsp", env=project.env)
    await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities(), root_uri=project.root.as_uri()))
    client.initialized(lsp.InitializedParams())
    for number in range(ROUNDS + 1):
        await asyncio.sleep(1)
        start = time.perf_counter()
        project.append(fees.SOURCE, f"label({number});\n")
        while len((await published.get()).diagnostics) != number + 2:
            pass
        delays.append(time.perf_counter() - start)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return statistics.median(delays[1:])
