import json
import re

from playwright.sync_api import expect

from support import fees
from support.browser import MARKUP, work_on_the_fee
from support.large_change import SECRET, UNRUN, make_large_change
from support.pages import assert_accessible

WORDS = {"executed": "ran", "not_executed": "never ran", "not_measured": "not measured"}
ROW_STATES = """rows => rows.map((row) => [
    `${row.closest(".file").dataset.path}:${row.dataset.line}`, row.querySelector(".state").innerText.slice(2),
])"""


def card(page, path):
    return page.locator(f'.file[data-path="{path}"]')


def background(row):
    return row.evaluate("row => getComputedStyle(row).backgroundColor")


def texts_in(value):
    if isinstance(value, dict):
        return [
            text for key, inner in value.items() if key not in ("id", "evidenceEventId") for text in texts_in(inner)
        ]
    return [text for inner in value for text in texts_in(inner)] if isinstance(value, list) else [value]


def assert_says_all_of_the_report(page, project):
    """Every text of `report --format json` is on the page, once its lists are opened. The diff is compared apart."""
    report = json.loads(project.cli("report", "--format", "json", expect=None).stdout)
    verdict, findings = report["verdict"], page.get_by_label("Findings")
    expect(page.get_by_label("Verdict")).to_have_attribute("aria-busy", "false")
    while (more := findings.get_by_role("button", name=re.compile(r"^Show \d"))).count():
        more.first.click()
    listed = (
        page.get_by_label("Files", exact=True).locator("[title]").evaluate_all("all => all.map((own) => own.title)")
    )
    assert [file["path"] for file in report.pop("files") if file["path"] not in " ".join(listed)] == []
    del verdict["changedStatements"], verdict["changedFiles"]
    for mutant in (verdict["challenge"] or {}).get("mutants", []):
        # The title of its list says that.
        del mutant["state"]
    shown = "".join((page.locator("header").text_content() + findings.text_content()).split())
    texts = [text for text in texts_in(report) if isinstance(text, str)]
    assert len(texts) > 15
    assert [text for text in texts if "".join(text.replace("`", "").split()) not in shown.replace("`", "")] == []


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
    expect(diff).to_contain_text(
        re.compile("changed expectation The old test .labels a fee. now compares.*4 due.*/due/")
    )
    expect(diff).to_contain_text("shortcut A new eslint-disable-next-line comment")
    expect(page.locator(".headline")).to_contain_text("stop ")
    expect(diff.locator(".token-keyword").first).to_be_visible()
    page.get_by_label("Evidence for Failure reproduced").click()
    expect(page.locator(".detail")).to_contain_text("node:test: 1 passed, 1 failed")
    expect(page.locator(".event").filter(has_text="README.md")).to_have_text(re.compile(r"\d · Read README.md$"))
    page.get_by_role("button", name="Command failed").click()
    expect(page.locator(".detail")).to_contain_text("3 !== 6")
    page.reload()
    expect(page.locator(".detail")).to_contain_text("3 !== 6")
    assert page.locator("img").count() == 0
    assert_accessible(page)

    page.get_by_label("Position in the run").fill("0")
    expect(diff).to_contain_text("No file differs")
    expect(verdict).to_contain_text(re.compile(r"NO CODE CHANGED at event \d+"))
    expect(page.locator(".headline")).not_to_contain_text("stop ")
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


def test_a_large_change_opens_on_what_never_ran_and_agrees_with_the_command_line(project, dashboard):
    page = dashboard(make_large_change(project))
    statements, diff = project.status()["changedStatements"], page.get_by_label("Diff")
    unrun = [(own["file"], own["line"]) for own in statements if own["state"] == "not_executed"]
    assert [file for file, _ in unrun] == list(UNRUN)
    expect(diff.locator(".totals")).to_have_text(f"✗ 5 never ran✓ {len(statements) - 5} ran")
    expect(diff.locator('h3 [aria-expanded="true"] b')).to_have_text(list(UNRUN))
    expect(diff.locator("table")).to_have_count(5)
    assert diff.locator(".cards").evaluate("cards => cards.scrollHeight") < 3000

    for number, (file, line) in enumerate(unrun, 1):
        page.keyboard.press("n")
        row = card(page, file).locator(f'[data-line="{line}"][aria-current]')
        expect(row).to_be_in_viewport(ratio=0.9)
        expect(diff.get_by_role("status")).to_have_text(f"{number} of 5")
        expect(row.locator(".text" if file == "src/part20.js" else "mark")).to_have_text(UNRUN[file])
        assert background(row) != background(diff.locator("tr.ran").first)
    card(page, "deploy.tfvars").get_by_role("button").click()
    expect(card(page, "deploy.tfvars").locator("table")).to_be_attached()
    assert SECRET[4:] not in page.content()
    expect(card(page, "src/part22.js")).to_contain_text('n = { token: "access_token" };')
    long_line = card(page, "src/part23.js").locator("tr.part")
    expect(long_line).not_to_contain_text("150, 151")
    long_line.get_by_role("button", name="more characters").first.click()
    expect(long_line.locator(".text")).to_have_text(project.read("src/part23.js").split("\n")[2])
    expect(card(page, "src/wide.js").locator("h3")).to_contain_text("+2 \N{MINUS SIGN}2")
    expect(card(page, "src/bounds.js").locator("h3")).to_contain_text(re.compile("renamed from src/limits.js.*\\+1 .1"))
    expect(card(page, "src/ends.js")).to_contain_text("Only its line ends (LF to CRLF) changed.")
    expect(card(page, "logo.png")).to_contain_text("binary")
    page.locator(".next").get_by_role("link", name="src/part20.js:").click()
    expect(card(page, "src/part20.js").locator("[aria-current]")).to_be_in_viewport()
    assert_says_all_of_the_report(page, project)
    assert_accessible(page)

    # Each statement's state stands at its line, also where the report's own diff has long been cut.
    expected = {f"{own['file']}:{own['line']}": WORDS[own["state"]] for own in statements}
    expected |= {f"{file}:{line}": "never ran" for file, line in unrun}
    for path in dict.fromkeys(own["file"] for own in statements):
        page.get_by_label("Files", exact=True).get_by_title(path).get_by_role("link").click()
        expect(card(page, path).locator("table")).to_be_visible()
    for path in ("src/part20.js", "src/bounds.js"):
        while (fold := card(page, path).locator(".fold button")).count():
            fold.first.click()
    shown = diff.locator("tr[data-line]:has(.state button)").evaluate_all(ROW_STATES)
    assert {place: words.removeprefix("part ") for place, words in shown} == expected
    table = card(page, "src/a_table.js")
    table.get_by_role("button", name=re.compile(r"5,8\d\d changed")).click()
    expect(table.get_by_role("button", name=re.compile(r"5,2\d\d changed"))).to_be_attached()

    page.keyboard.press("/")
    page.keyboard.type("part2 ")
    expect(diff.locator("h3 b")).to_contain_text([f"src/part{n}.js" for n in range(20, 24)])
    expect(page.get_by_label("Files", exact=True).get_by_role("link")).to_have_count(4)
    project.edit(fees.SOURCE, "days * 2", "2 * days")
    expect(diff.locator(".totals")).to_have_text(f"! {len(statements)} stale")
    expect(page.get_by_label("Changed since the tests ran")).to_contain_text(fees.SOURCE)
    expect(page.locator("body")).not_to_contain_text("never ran")

    # The file that a deletion breaks has not changed, and still comes first. The deleted one comes last.
    page.get_by_label("Filter the files").fill("")
    (project.root / fees.SOURCE).unlink()
    expect(diff.locator(".totals")).to_contain_text("✗ 1 broken import")
    expect(diff.locator("h3 b").first).to_have_text(fees.TESTS)
    expect(diff.locator("h3 b").last).to_have_text(fees.SOURCE)
    page.get_by_label("Files", exact=True).get_by_title(fees.TESTS).get_by_role("link").click()
    (broken,) = (own["detail"] for own in project.status()["checks"] if own["id"] == "changed-node-executed")
    expect(card(page, fees.TESTS).locator("[aria-current] + .notes")).to_have_text(f"✗ broken import {broken}")


def test_a_closed_run_shows_what_was_learnt_later_and_that_its_files_have_moved_on(buggy, dashboard):
    buggy.append(fees.TESTS, 'test("is kept", () => assert.equal(label(1), "1 due"));\n')
    run_id = buggy.start()
    buggy.edit(fees.TESTS, 'test("is kept"', 'test.skip("is kept"')
    buggy.append(fees.TESTS, fees.REGRESSION_TEST)
    buggy.red()
    buggy.edit(fees.SOURCE, "return days * 1;", "Object.freeze(days);\n  return days * 2;")
    buggy.test()
    buggy.assert_proven("--accept-test-changes", "Labels are being reworked")
    page = dashboard(buggy)
    verdict, outlook, findings = page.get_by_label("Verdict"), page.locator(".next"), page.get_by_label("Findings")
    expect(outlook).to_contain_text(re.compile("Closed.*by an exception.*Labels are being reworked"))
    expect(page.get_by_label("Exceptions")).to_be_in_viewport(ratio=1)
    expect(findings).to_contain_text("not challenged")
    expect(card(page, fees.TESTS)).to_contain_text(re.compile("lost test .*is kept.* was skipped"))

    buggy.challenge("--mutate", expect=None)
    survivor = re.compile("surviving mutant The tests still pass after this edit.*Object.freeze")
    expect(page.get_by_label("Diff")).to_contain_text(survivor)
    expect(page.get_by_label("Notes")).to_contain_text("a mutant survived at src/fee.js:5")
    expect(findings).not_to_contain_text("not challenged")
    assert_says_all_of_the_report(page, buggy)
    timeline = page.get_by_label("Timeline")
    expect(timeline.get_by_role("listitem")).to_have_count(0)
    timeline.get_by_role("button", name="Timeline").click()
    page.get_by_label("All events").check()
    replayed = [json.loads(line) for line in buggy.cli("replay", "--json").stdout.splitlines()]
    expect(timeline.locator("[data-seq]")).to_have_count(len(replayed))
    assert [event["type"] for event in replayed if event["type"] in timeline.inner_text()] == []
    caught = [own for own in replayed if own["status"] == "failed" and own["data"].get("summary", "")[:6] == "mutant"]
    assert caught
    for event in caught:
        expect(timeline.locator(f'[data-seq="{event["seq"]}"] .badge.good')).to_have_text("✓ Mutant caught")

    fees_before = buggy.read(fees.SOURCE)
    buggy.edit(fees.SOURCE, "days * 2", "days * 7")
    expect(verdict).to_have_text("✓ PROVEN with exceptions when it closed")
    expect(outlook).to_contain_text("1 file has changed since")
    expect(page.get_by_label("Diff")).to_contain_text(survivor)
    expect(page.get_by_label("Diff")).not_to_contain_text("days * 7")
    copied = page.url
    assert run_id in copied
    buggy.cli("start", "--prompt", "A newer task")
    expect(page.get_by_role("heading", level=1)).to_have_text("A newer task")
    other = page.context.new_page()
    other.goto(copied)
    expect(other.get_by_role("heading", level=1)).to_have_text("Fix the fee")
    other.get_by_role("link", name="Judge the files as they are now").click()
    expect(other.get_by_label("Verdict")).to_have_text("✗ NOT PROVEN")
    (buggy.root / fees.SOURCE).write_text(fees_before)
    expect(other.get_by_label("Verdict")).to_have_text("✓ PROVEN with exceptions")
