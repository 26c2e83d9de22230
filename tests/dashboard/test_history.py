import pytest
from playwright.sync_api import expect

from support import fees
from support.agent import Agent
from support.browser import report_usage, work_on_the_fee
from support.pages import assert_accessible, box, places, viewport
from support.waiting import eventually


def test_the_scenario_of_a_cycle_and_its_place_in_the_history(project, dashboard):
    agent = work_on_the_fee(project)
    page = dashboard(project)
    page.get_by_role("link", name="Agent Write the test").click()
    context = page.get_by_label("Context")
    expect(context).to_contain_text('+test("charges two a day')
    expect(context).not_to_contain_text("return 20")
    page.get_by_role("button", name="Fit").click()
    main, helper = (box(page, name).bounding_box() for name in ("README.md", "fee.test.js"))
    assert helper["y"] > main["y"] + main["height"]
    page.get_by_role("button", name="Delivered").click()
    expect(box(page, "lateFee")).to_contain_text("verified")
    expect(box(page, "README.md")).to_have_count(0)
    assert_accessible(page)

    agent.prompt("Something else")
    expect(page.get_by_label("Sessions")).to_contain_text("Something else")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Charge two a day")
    page.get_by_role("link", name="Follow the newest").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Something else")


@pytest.mark.wide
def test_live_updates_append_and_follow(buggy, dashboard):
    buggy.cli("claude", "install")
    agent, page = Agent(buggy).begin(), dashboard(buggy)
    page.get_by_role("link", name="Live scenario").click()
    agent.read("README.md")
    expect(box(page, "README.md")).to_be_visible()
    page.locator(".react-flow__pane").hover(position={"x": 300, "y": 400})
    page.mouse.wheel(0, -200)
    zoom = eventually(lambda: (found := viewport(page).partition("scale")[2]) != "(1)" and found)
    earlier = places(page)
    for name in (*[fees.TESTS] * 4, fees.SOURCE):
        agent.read(name)
    expect(box(page, "fee.js")).to_be_in_viewport(ratio=1)
    assert places(page).items() > earlier.items()
    assert viewport(page).endswith(zoom)
    box(page, "fee.js").click()
    page.wait_for_timeout(1000)
    framed = viewport(page)
    agent.read("package.json")
    expect(box(page, "package.json")).to_be_attached()
    assert viewport(page) == framed


@pytest.mark.wide
def test_token_alerts_are_off_until_asked_for_and_then_fire_for_what_is_past(buggy, dashboard):
    limits = {"tokenMonitoring": {"sessionWarningTokens": 100, "turnSpikeTokens": 500}}
    buggy.write({".proof-replay/config.json": limits}).cli("claude", "install")
    agent = Agent(buggy).begin()
    report_usage(agent, "one", input_tokens=90, output_tokens=20, cache_read_input_tokens=7)
    page = dashboard(buggy)
    expect(page.locator(".tokens")).to_have_text("Input90Output20Cache7Total117")
    expect(page.get_by_role("alert")).to_have_count(0)
    page.context.grant_permissions(["notifications"])
    page.evaluate("""() => {
        window.sent = [];
        const construct = (real, given) => (sent.push(given[1].body), new real(...given));
        Notification = new Proxy(Notification, { construct });
    }""")
    page.get_by_role("button", name="Enable token alerts").click()
    expect(page.get_by_role("alert")).to_contain_text("The session has used 117 tokens, past 100.")
    page.get_by_role("button", name="Test alert").click()
    assert page.evaluate("sent") == ["The session has used 117 tokens, past 100.", "This is a test alert."]
    page.get_by_role("button", name="Dismiss").click()
    page.context.clear_permissions()
    report_usage(agent, "two", output_tokens=600)
    expect(page.get_by_role("alert")).to_contain_text("One turn has used 600 tokens")
    page.reload()
    expect(page.get_by_role("alert")).to_have_text("One turn has used 600 tokens, past 500. Dismiss")
