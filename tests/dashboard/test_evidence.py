import re

from playwright.sync_api import expect

from support import fees
from support.browser import MARKUP, work_on_the_fee
from support.pages import assert_accessible


def test_the_evidence_of_a_cycle_and_its_replay(project, dashboard):
    work_on_the_fee(project)
    page = dashboard(project)
    verdict, findings, diff = page.get_by_label("Verdict"), page.get_by_label("Findings"), page.get_by_label("Diff")
    expect(verdict).to_contain_text("NOT PROVEN")
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Charge two a day {MARKUP}")
    expect(page.locator(".next")).to_contain_text("reaches src/fee.js:6")
    for text in (f"two a day {MARKUP}", "failed before", "passes now", "confirmed Two a day", "unchecked It looks"):
        expect(findings).to_contain_text(text)
    expect(page.locator(".headline")).to_contain_text(re.compile("1 old expectation changed.*1 shortcut"))
    expect(findings).to_contain_text(re.compile("labels a fee.*4 due.*→.*/due/"))
    expect(findings).to_contain_text(f"suppression {fees.SOURCE}:16 A new eslint-disable-next-line comment")
    expect(diff.get_by_role("row").filter(has_text="return 20;")).to_contain_text("never ran")
    expect(diff.locator(".token-keyword").first).to_be_visible()
    page.get_by_label("Evidence for Failure reproduced").click()
    expect(page.locator(".detail")).to_contain_text("node:test: 1 passed, 1 failed")
    page.get_by_role("button", name=re.compile("tool.failed")).click()
    expect(page.locator(".detail")).to_contain_text("3 !== 6")
    page.reload()
    expect(page.locator(".detail")).to_contain_text("3 !== 6")
    assert page.locator("img").count() == 0
    assert_accessible(page)

    page.get_by_label("Position in the run").fill("0")
    expect(diff).to_contain_text("No file differs")
    expect(verdict).to_contain_text("NO CODE CHANGED")
    expect(page.locator(".next")).to_have_text("This cycle changed no code, so there is nothing to prove.")
    expect(findings).not_to_contain_text("Failure reproduced")
    page.get_by_role("button", name="Play").click()
    expect(diff).to_contain_text(fees.TESTS)
    page.get_by_role("button", name="Pause").click()
    expect(diff).not_to_contain_text(fees.SOURCE)
    before = page.url
    page.get_by_label("Step forward").click()
    assert page.url != before
    page.get_by_role("button", name="Latest").click()
    expect(diff).to_contain_text("return 20;")
