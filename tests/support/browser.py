"""The dashboard in a real Chromium, served by the real gateway."""

import json
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from support import fees
from support.agent import Agent

# A machine that runs other tests meanwhile is slow.
expect.set_options(timeout=30_000)

MARKUP = "<img src=x onerror=alert(1)>"
SHOP = {
    "package.json": {"name": "shop", "workspaces": ["web"], "scripts": {"test": "node --test"}},
    "web/package.json": {"name": "web", "dependencies": {"express": "5"}},
    "web/server.ts": """
        import express from "express";
        import { lateFee } from "../src/fee.js";
        interface Bill { total: number }
        function showBill(request: { days: number }): Bill {
          return { total: lateFee(request.days + 1) };
        }
        const app = express();
        app.get("/health", function health() {});
        app.get("/api/bill", showBill);
    """,
}


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        yield browser
        browser.close()


@contextmanager
def gateway(project, port, *options):
    """The process of `serve`, and the address that it prints."""
    process = project.spawn("serve", "--port", str(port), *options)
    try:
        yield process, process.stdout.readline().strip()
    finally:
        process.terminate()
        errors = process.communicate(timeout=30)[1]
    assert "Traceback" not in errors, errors


@contextmanager
def served(project, *options):
    with gateway(project, 0, *options) as (_, address):
        yield address


def work_on_the_fee(project):
    """One whole cycle, with a subagent, a branch that never ran, and markup wherever text can stand."""
    # The blank lines keep the import, which names the source file, out of the test file's diff.
    tests = {fees.TESTS: f"{fees.IMPORTS}\n\n{fees.LABEL_TEST}"}
    project.write(fees.FILES | SHOP | tests).cli("claude", "install")
    agent = Agent(project).begin(f"Charge two a day {MARKUP}")
    project.edit(fees.TESTS, 'equal(label(4), "4 due")', "match(label(4), /due/)")
    agent.read("README.md")
    call = agent.start_call("Agent", description="Write the test", prompt="Reproduce the bug", subagent_type="tester")
    agent.fields = {"agent_id": "helper", "agent_type": "tester"}
    agent.hook("SubagentStart")
    agent.append(fees.TESTS, fees.REGRESSION_TEST.replace("a day", f"a day {MARKUP}"))
    agent.run("npm test", expect=1)
    agent.hook("SubagentStop")
    agent.fields = {}
    agent.hook("PostToolUse", tool_response={"agentId": "helper"}, **call)
    agent.edit(fees.SOURCE, "return days * 1;", "if (days > 10) {\n    return 20;\n  }\n  return days * 2;")
    agent.append(fees.SOURCE, "// eslint-disable-next-line\n")
    agent.run("npm test")
    agent.allowed("## Proof\n- Two a day -> `npm test`, exit 0\n- It looks right\n\nNot verified: the cap")
    return agent


def report_usage(agent, message_id, **usage):
    agent.transcript.parent.mkdir(exist_ok=True)
    with agent.transcript.open("a") as transcript:
        print(json.dumps({"message": {"id": message_id, "usage": usage}}), file=transcript)
    agent.session()
