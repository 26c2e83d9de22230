"""The scenario, the sidebar and the alarms say what `sessions` and `replay` do."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support import fees, long_session
from support.agent import Agent
from support.browser import MARKUP, report_usage
from support.long_session import FAILING, GRACE_TESTS, INTERRUPTED, LIBRARY, PROMPT, QUESTION, DirectAgent
from support.pages import assert_accessible
from support.project import PROOF_REPLAY, REPOSITORY, Project

SIZES = ({"width": 1440, "height": 900}, {"width": 1024, "height": 768})
NPM_HISTORY = REPOSITORY / "tests/ledger/samples/npm-tool/events.ndjson"
OTHER_PROMPT = f"Review the library {MARKUP}"
# Only the cards near the view are drawn, so this scrolls through them all.
ALL_CARDS = """async (view) => {
    const cards = {};
    for (let top = 0; top < view.scrollHeight; top += 700) {
        view.scrollTop = top;
        await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))));
        for (const card of view.querySelectorAll(".step"))
            cards[card.dataset.seq] = { lane: card.closest(".lane").ariaLabel, text: card.innerText };
    }
    return cards;
}"""
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll("main *, .sidebar *, .alarms *")]
    .filter((own) => own.offsetWidth && [...own.childNodes].some((node) => node.nodeType === 3 && node.data.trim()))
    .map((own) => [parseFloat(getComputedStyle(own).fontSize), Math.round(own.getBoundingClientRect().width), own])
    .map(([size, drawnWidth, own]) => (size * drawnWidth) / own.offsetWidth))"""


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """A project with imported runs, a long session and a second one. Both are live."""
    folder = tmp_path_factory.mktemp("history")
    project = Project(folder / "project", folder / "home").write(fees.FILES | LIBRARY | long_session.OTHER_FILES)
    project.add_to_path(Path(PROOF_REPLAY).parent)
    project.commit_all()
    project.cli("claude", "install")
    project.git("worktree", "add", "-q", ".claude/worktrees/side")
    side = Project(project.root / ".claude/worktrees/side", folder / "home")
    try:
        project.cli("import", str(NPM_HISTORY))
        project.other = DirectAgent(project).begin(OTHER_PROMPT)
        project.agent = long_session.work_at_length(project, side, list(LIBRARY))
        project.sessions = json.loads(project.cli("sessions").stdout)
        project.cycles = {cycle["prompt"]: cycle for session in project.sessions for cycle in session["cycles"]}
        yield project
    finally:
        side.workspace.stop_daemon()
        project.workspace.stop_daemon()


def open_scenario(page, prompt):
    page.get_by_label("Sessions").get_by_role("link", name=prompt).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(prompt)
    page.get_by_role("link", name="Live scenario").click()
    expect(page.locator(".lane").first).to_be_visible()


def assert_readable(page):
    for size in reversed(SIZES):
        page.set_viewport_size(size)
        assert 11 <= page.evaluate(SMALLEST_TEXT) < 20
        assert page.evaluate("document.documentElement.scrollWidth") == size["width"]


def steps_on(card):
    tally = re.fullmatch(r"\d+ [a-z ]+(, \d+ [a-z ]+)*", card["text"].splitlines()[0].strip())
    return sum(map(int, re.findall(r"\d+", tally[0]))) if tally else 1


def test_the_lanes_of_a_long_session(history, dashboard):
    cycle, page = history.cycles[PROMPT], dashboard(history)
    replayed = list(map(json.loads, history.cli("replay", "--json", "--run", cycle["runId"]).stdout.splitlines()))
    names = {agent["id"]: agent["description"] for agent in cycle["agents"]}
    lane_of = {agent["externalAgentId"]: agent["description"] for agent in cycle["agents"][1:]}
    assert lane_of == {
        "writer": "Write the failing tests",
        "checker": "Check the old tests",
        "experimenter": "Try a flat rate",
        "auditor": "Audit the docs",
    }
    open_scenario(page, PROMPT)
    assert_readable(page)
    lanes, context = page.get_by_label("Lanes"), page.get_by_label("Context")
    cards = {int(seq): card for seq, card in lanes.evaluate(ALL_CARDS).items()}

    shown = Counter()
    for card in cards.values():
        shown[card["lane"]] += steps_on(card)
    assert shown == Counter(names[step["agentRunId"]] for step in cycle["steps"])
    calls = [event for event in replayed if event["type"] in ("tool.prepared", "tool.elsewhere")]
    assert len(calls) > 300 > 3 * len(cards)
    assert {event["seq"] for event in calls} <= {step["seq"] for step in cycle["steps"]}
    expect(lanes.get_by_role("button", name="Main coding agent")).to_be_in_viewport(ratio=1)

    begun = {event["data"].get("toolUseId"): event["seq"] for event in calls}
    test_runs = [event["data"] for event in replayed if event["type"] == "test.completed"]
    assert len(test_runs) == 3
    for data in test_runs:
        card, summary = cards[begun[data["toolUseId"]]], data["testRuns"][0]["summary"]
        assert card["lane"] == lane_of.get(data["agentId"], "Main coding agent")
        assert f"{summary['passed']} passed" in card["text"]
        assert (f"{summary['failed']} failed" in card["text"]) == bool(summary["failed"])
    in_worktree = [" ".join(card["text"].split()) for card in cards.values() if card["lane"] == "Try a flat rate"]
    assert in_worktree[:3] == ["Read fee.js", "Edit fee.js", "Tests ✗ failed, exit 1 node --test"]
    assert sum("reverted" in card["text"] for card in cards.values()) == 1

    page.get_by_role("button", name="2 failures").click()
    expect(lanes.locator(".step")).to_have_class([re.compile("failure")] * 2)
    lanes.get_by_role("button", name=re.compile(f"{FAILING[0]}.*and 2 more")).click()
    expect(context.locator(".failed-test > b")).to_have_text([f"✗ {name}" for name in FAILING])
    assert_readable(page)
    assert_accessible(page)
    lanes.get_by_role("button", name="failed, exit 1").click()
    expect(context).to_contain_text("not ok 1 - labels a fee")
    page.reload()
    expect(lanes.get_by_role("button", name="failed, exit 1")).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(context).to_have_count(0)

    lanes.evaluate("view => view.scrollTo(0, 0)")
    lanes.get_by_role("button", name="10 reads, 1 search").first.click()
    expect(context.get_by_text("Read", exact=True)).to_have_count(10)
    expect(context).to_contain_text("Search fee0 found in 10 files")

    page.get_by_role("link", name="Task Reproduce the bug").click()
    expect(context).to_contain_text(f'+test("{FAILING[0]}"')
    expect(context.get_by_label("Delivered").locator("p")).to_have_text([GRACE_TESTS])
    own = [step for step in cycle["steps"] if step["workflowId"] == "1"]
    expect(page.locator(".step-count")).to_have_text(f"{len(own)} of {len(cycle['steps'])} steps: Reproduce the bug")
    assert {card["lane"] for card in lanes.evaluate(ALL_CARDS).values()} == {
        "Main coding agent",
        lane_of["writer"],
        lane_of["checker"],
    }

    open_scenario(page, QUESTION)
    expect(page.locator(".earlier-agent")).to_contain_text("took 2 steps")
    page.get_by_role("link", name="Audit the docs").click()
    expect(lanes.locator(".step")).to_have_text([re.compile("README.md"), re.compile("The docs agree")])


def test_what_was_delivered_and_the_list_of_sessions(history, dashboard):
    page = dashboard(history)
    sidebar, delivered = page.get_by_label("Sessions"), page.get_by_role("region", name="Delivered")
    expect(sidebar.get_by_role("link", name=QUESTION)).to_contain_text("no code changed")
    expect(sidebar.get_by_role("link", name=INTERRUPTED)).to_contain_text("interrupted, 1 file edited")
    titles = sidebar.locator(".session").evaluate_all("sessions => sessions.map((own) => own.ariaLabel)")
    assert titles == [session["cycles"][0]["prompt"] for session in reversed(history.sessions)]
    assert [session["provider"] for session in history.sessions] == ["imported", "imported", "claude", "claude"]

    open_scenario(page, PROMPT)
    page.get_by_role("button", name="Delivered").click()
    files = history.cycles[PROMPT]["delivery"]["files"]
    expect(delivered.get_by_role("article").get_by_role("heading")).to_contain_text(
        [f"{file['change']} {file['path']}" for file in files]
    )
    assert {file["path"]: file["change"] for file in files} == {
        **dict.fromkeys(("README.md", "rates.json", fees.SOURCE), "modified"),
        "src/legacy.js": "deleted",
        "src/rounding.js": "renamed",
        GRACE_TESTS: "added",
    }
    source = delivered.get_by_label(fees.SOURCE)
    assert "function lateFee" not in history.read(fees.SOURCE)
    expect(source.locator(".delivered-node")).to_have_text(["modified function lateFee line 1 ✓ ran"])
    expect(source.get_by_role("heading")).to_have_text(f"modified {fees.SOURCE} by Main coding agent")
    expect(delivered.get_by_label(GRACE_TESTS)).to_contain_text("by Write the failing tests")
    source.get_by_text("Diff: +1 \N{MINUS SIGN}1").click()
    expect(source.locator(".added")).to_have_text("+  return days * 2;")
    assert_readable(page)
    assert_accessible(page)

    expect(delivered).not_to_contain_text("in an earlier run")

    sidebar.get_by_role("button", name=PROMPT).click()
    expect(sidebar.get_by_role("link", name=QUESTION)).to_have_count(0)
    page.get_by_label("Search the prompts").fill(" START fee ")
    expect(sidebar.locator(".session a")).to_have_text([re.compile(re.escape(QUESTION))])

    imported = history.sessions[0]["cycles"][0]
    page.set_viewport_size({"width": 1024, "height": 400})
    page.goto(f"{page.url.partition('#')[0]}#view=scenario&run={imported['runId']}")
    page.reload()
    expect(sidebar.get_by_role("link", name=imported["prompt"])).to_be_in_viewport()
    events = history.cli("replay", "--json", "--run", imported["runId"]).stdout.splitlines()
    expect(page.locator(".step-count")).to_have_text(f"{len(events)} steps")
    assert page.locator("img").count() == 0
    page.get_by_role("link", name="Evidence").click()
    expect(page.get_by_role("main")).to_contain_text("Imported history has no verdict")
    expect(page.get_by_label("Verdict")).to_have_text("· NO VERDICT")
    expect(page.locator(".tokens")).to_have_count(0)


def test_two_live_sessions_are_followed_apart_and_their_alarms_stay(history, dashboard):
    agent, other, page = history.agent, history.other, dashboard(history)
    page.set_viewport_size(SIZES[1])
    open_scenario(page, OTHER_PROMPT)
    lanes = page.get_by_label("Lanes")

    def work(number):
        other.use("Skill", skill=f"skill{number}")
        return lanes.get_by_role("button", name=f"Skill skill{number}", exact=True)

    agent.read("README.md")
    newest = [work(number) for number in range(20)][-1]
    expect(newest).to_be_in_viewport(ratio=1)
    expect(lanes).not_to_contain_text("README.md")
    lanes.evaluate("view => view.scrollTo(0, 100)")
    place = newest.bounding_box()
    expect(work(20)).to_be_attached()
    assert (lanes.evaluate("view => view.scrollTop"), newest.bounding_box()) == (100, place)
    page.get_by_role("button", name="Newest step").click()
    expect(work(21)).to_be_in_viewport(ratio=1)

    address = page.url
    page.goto("about:blank")
    report_usage(agent, "large", input_tokens=200_001)
    for number in range(3):
        report_usage(agent, f"spike{number}", input_tokens=60_000)
    page.goto(address)
    alarms = page.get_by_label("Token alarms")
    page.get_by_role("button", name="Enable token alerts (2 raised)").click()
    report_usage(other, "own", input_tokens=70_000)
    expect(alarms.locator("p")).to_contain_text(
        [
            f"The session passed 200,000 tokens, with 200,001.{PROMPT}Claude {agent.id[-4:]}",
            f"One turn used 70,000 tokens, past 50,000.{OTHER_PROMPT}",
            f"4 turns have passed 50,000 tokens. The last used 60,000.{PROMPT}",
        ]
    )
    assert Counter(alert["kind"] for alert in agent.session()["alerts"]) == {"session-warning": 1, "turn-spike": 4}
    assert_readable(page)
    second = page.context.new_page()
    second.goto(address)
    second.get_by_label("Token alarms").get_by_role("button", name="Dismiss", exact=True).first.click()
    expect(alarms.locator("p")).to_contain_text(["One turn", "4 turns"])
    expect(alarms).not_to_contain_text("The session passed")


def test_an_empty_project_says_what_to_do_until_a_run_opens(buggy, dashboard):
    page = dashboard(buggy)
    expect(page.get_by_role("main")).to_contain_text("proof-replay claude install")
    assert_readable(page)
    buggy.start()
    expect(page.get_by_role("heading", name="No run yet")).to_have_count(0)
    buggy.cli("start", "--prompt", "Something else")
    expect(page.get_by_role("heading", level=1)).to_have_text("Something else")
    page.get_by_label("Sessions").get_by_role("link", name="Fix the fee").click()
    buggy.cli("start", "--prompt", "A third thing")
    expect(page.get_by_label("Sessions")).to_contain_text("A third thing")
    expect(page.get_by_role("heading", level=1)).to_have_text("Fix the fee")
    page.get_by_role("link", name="Follow the newest").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("A third thing")


@pytest.mark.wide
def test_notifications_are_off_until_asked_for_and_then_are_sent_once(buggy, dashboard):
    limits = {"tokenMonitoring": {"sessionWarningTokens": 100, "turnSpikeTokens": 500}}
    buggy.write({".proof-replay/config.json": limits}).cli("claude", "install")
    agent = Agent(buggy).begin()
    report_usage(agent, "one", input_tokens=90, output_tokens=20, cache_read_input_tokens=7)
    page = dashboard(buggy)
    alarms = page.get_by_label("Token alarms")
    expect(page.locator(".tokens")).to_have_text("Input90Output20Cache7Total117")
    expect(alarms).to_have_count(0)
    page.context.grant_permissions(["notifications"])
    page.evaluate("""() => {
        window.sent = [];
        const construct = (real, given) => (sent.push(given[1].body), new real(...given));
        Notification = new Proxy(Notification, { construct });
    }""")
    page.get_by_role("button", name="Enable token alerts").click()
    expect(alarms).to_contain_text("The session passed 100 tokens, with 117.")
    page.get_by_role("button", name="Test alert").click()
    assert page.evaluate("sent") == ["The session passed 100 tokens, with 117.", "This is a test alert."]
    alarms.get_by_role("button", name="Dismiss").first.click()
    page.context.clear_permissions()
    report_usage(agent, "two", output_tokens=600)
    expect(alarms).to_contain_text("One turn used 600 tokens")
    page.reload()
    expect(alarms.locator("b")).to_have_text(["One turn used 600 tokens, past 500."])
