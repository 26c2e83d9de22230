import os
import signal
import sqlite3
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from proof_replay.connection import call
from proof_replay.errors import ProofReplayError
from proof_replay_stubs.proof_pb2 import GetReviewRequest
from proof_replay_stubs.proof_pb2_grpc import ProofStub
from support import fees
from support.agent import Agent
from support.browser import chromium, gateway


@contextmanager
def suspended(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def assert_out_of_touch(pages, cause):
    for page in pages:
        expect(page.get_by_role("alert")).to_contain_text(cause)
        expect(page.get_by_label("Verdict")).to_contain_text("not live")
        grey = page.locator(".quiet").first.evaluate("own => getComputedStyle(own).color")
        expect(page.get_by_label("Verdict").locator(".badge")).to_have_css("color", grey)


def assert_live(pages, verdict):
    for page in pages:
        expect(page.get_by_label("Verdict")).to_have_text(verdict)
        expect(page.get_by_role("alert")).to_have_count(0)


def test_seven_tabs_share_a_stream_and_outlast_serve_and_its_token(fixed, tool):
    tool("chromium")
    with chromium() as browser:
        context = browser.new_context()
        pages = [context.new_page() for _ in range(7)]
        with gateway(fixed, 0) as (_, address):
            # The last ones have addresses that once blanked the page.
            for page, place in zip(pages, [*[""] * 5, "#at=1e400&line=-1", "#view=constructor"], strict=True):
                page.goto(address + place)
                assert_live([page], "✓ PROVEN")
            # The first of these reads the stream for all.
            while len(pages) > 2:
                pages.pop(0).close()
            fees_now = fixed.read(fees.SOURCE)
            fixed.edit(fees.SOURCE, "days * 2", "days * 7")
            assert_live(pages, "✗ NOT PROVEN")
        assert_out_of_touch(pages, "proof-replay serve has stopped")
        pages[0].get_by_role("link", name="Mental model").click()
        expect(pages[0].get_by_role("heading", name="This view cannot be shown")).to_be_visible()
        (fixed.root / fees.SOURCE).write_text(fees_now)
        (fixed.root / ".proof-replay/dashboard.token").unlink()
        with gateway(fixed, urlsplit(address).port) as (_, new_address):
            assert_out_of_touch(pages, "has a new token")
            pages[1].get_by_label("New address").fill(address)
            pages[1].get_by_role("button", name="Connect").click()
            expect(pages[1].get_by_role("alert")).to_contain_text("refused too")
            pages[1].get_by_label("New address").fill(new_address)
            pages[1].keyboard.press("Enter")
            assert_live(pages, "✓ PROVEN")
            expect(pages[0].locator(".react-flow__node").first).to_be_visible()


def test_a_draft_is_shown_first_and_never_passes(fixed, dashboard):
    def review(**request):
        return call(fixed.root, lambda channel: ProofStub(channel).GetReview(GetReviewRequest(**request))).review

    draft, real = review(as_draft=True), review()
    assert (draft.is_unconfirmed, draft.report.verdict.passed, draft.report.verdict.proven) == (True, False, False)
    assert (real.is_unconfirmed, real.report.verdict.passed, real.report.verdict.proven) == (False, True, True)
    assert (draft.files, draft.report.verdict.checks) == (real.files, real.report.verdict.checks)

    page, held = dashboard(fixed), []
    assert_live([page], "✓ PROVEN")
    with closing(sqlite3.connect(fixed.root / ".proof-replay/ledger.db")) as ledger, ledger:
        ledger.executescript("DROP TRIGGER events_no_update; UPDATE events SET data = replace(data, 'Fix', 'Mix')")
    # An editor's marks begin with the same quick look.
    with pytest.raises(ProofReplayError, match="chain"):
        fixed.workspace.marks()

    def hold_all_but_drafts(route):
        if GetReviewRequest.FromString(route.request.post_data_buffer).as_draft:
            route.continue_()
        else:
            held.append(route)

    page.route("**/GetReview", hold_all_but_drafts)
    page.reload()
    expect(page.get_by_label("Diff")).to_contain_text("days * 2")
    expect(page.get_by_label("Verdict")).to_have_text("· CHECKING")
    expect(page.locator(".next")).to_contain_text("are being checked")
    while not held:
        page.wait_for_timeout(50)
    held.pop().continue_()
    expect(page.get_by_role("main")).to_contain_text("This cannot be shown")
    expect(page.get_by_label("Verdict")).to_be_empty()


@pytest.mark.wide
def test_a_hidden_tab_loads_no_verdict_until_it_is_looked_at(fixed, dashboard):
    hidden = dashboard(fixed)
    shown = hidden.context.new_page()
    shown.goto(hidden.url)
    assert_live([hidden, shown], "✓ PROVEN")
    # A browser with no window hides no tab.
    hidden.evaluate("Object.defineProperty(document, 'hidden', { value: true, configurable: true })")
    fixed.edit(fees.SOURCE, "days * 2", "days * 7")
    assert_live([shown], "✗ NOT PROVEN")
    expect(hidden.get_by_label("Verdict")).to_have_attribute("aria-busy", "false")
    requests = []
    hidden.on("request", requests.append)
    fixed.edit(fees.SOURCE, "days * 7", "days * 8")
    expect(shown.get_by_label("Diff")).to_contain_text("days * 8")
    assert requests == []
    hidden.evaluate("delete document.hidden; document.dispatchEvent(new Event('visibilitychange'))")
    expect(hidden.get_by_label("Diff")).to_contain_text("days * 8")


@pytest.mark.wide
def test_a_suspended_serve_and_a_frozen_daemon_grey_the_verdict_in_every_tab(fixed, tool):
    tool("chromium")
    with gateway(fixed, 0) as (process, address), chromium() as browser:
        context = browser.new_context()
        pages = [context.new_page() for _ in range(2)]
        for page in pages:
            page.goto(address)
        assert_live(pages, "✓ PROVEN")
        with suspended(fixed.workspace.start_daemon().pid):
            assert_out_of_touch(pages, "The daemon does not answer")
        assert_live(pages, "✓ PROVEN")
        with suspended(process.pid):
            fixed.edit(fees.SOURCE, "days * 2", "days * 7")
            assert_out_of_touch(pages, "proof-replay serve does not answer")
        assert_live(pages, "✗ NOT PROVEN")


@pytest.mark.wide
def test_the_page_outlasts_the_daemon(buggy, dashboard):
    buggy.cli("claude", "install")
    agent = Agent(buggy).begin()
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
    agent.edit(fees.SOURCE, "days * 1", "days * 2")
    expect(page.get_by_label("Diff")).to_contain_text("days * 2")
