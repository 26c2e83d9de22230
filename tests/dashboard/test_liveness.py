import os
import signal

import pytest
from playwright.sync_api import expect

from support import fees
from support.agent import Agent


@pytest.mark.wide
def test_the_page_outlasts_the_daemon(buggy, dashboard):
    buggy.cli("claude", "install")
    Agent(buggy).begin().read("README.md")
    page = dashboard(buggy)
    page.get_by_role("button", name="Timeline").click()
    page.get_by_label("All events").check()
    buggy.workspace.stop_daemon()
    expect(page.get_by_role("alert")).to_contain_text("Disconnected")
    buggy.cli("diagnose", "--summary", "after a stop")
    expect(page.get_by_role("alert")).to_have_count(0)
    os.kill(buggy.workspace.start_daemon().pid, signal.SIGKILL)
    buggy.cli("diagnose", "--summary", "after a crash")
    expect(page.get_by_label("Timeline")).to_contain_text("after a crash")
    shown = page.locator("[data-seq]").evaluate_all("rows => rows.map((row) => Number(row.dataset.seq))")
    assert shown == [event.seq for event in buggy.events()]
    fees.fix(buggy)
    expect(page.get_by_label("Diff")).to_contain_text("days * 2")
