import json
from html.parser import HTMLParser

from markdown_it import MarkdownIt

from support import fees

MARKUP = "<img src=x onerror=alert(1)> ``` [a](b) @team | **b**"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_a_report_has_the_evidence_and_keeps_text_as_text(buggy):
    buggy.cli("start", "--prompt", f"Private {MARKUP}")
    buggy.append(fees.TESTS, fees.REGRESSION_TEST.replace("charges two a day", MARKUP))
    buggy.red()
    cap = f"if (days > 10) {{\n    return 20; /*\n```\n{MARKUP} */\n  }}\n  return days * 2;"
    buggy.edit(fees.SOURCE, "return days * 1;", cap)
    buggy.write({".env": "SECRET=hunter2", "notes.md": f"ghp_{'a1B2' * 9}"}).test()
    buggy.challenge("--mutate", expect=2)
    texts = {form: buggy.cli("report", "--format", form).stdout for form in ("json", "markdown", "html")}
    assert not [secret for secret in ("Private", "hunter2", "a1B2a1B2") if secret in "".join(texts.values())]
    report = json.loads(texts["json"])
    states = {line["newLine"]: line["state"] for line in report["files"][0]["lines"] if line["state"]}
    assert states == {5: "executed", 6: "not_executed", 10: "executed"}
    assert report["testChanges"] == [f'"{MARKUP}" ({fees.TESTS}) is new']
    for page in (Page(texts["html"]), Page(MarkdownIt("js-default", {"html": True}).render(texts["markdown"]))):
        assert not page.tags & {"img", "a", "script", "link", "strong"}
        expected = ("NOT PROVEN", f"Passes now: {MARKUP}", "src/fee.js:6 never ran", "days >= 10", report["treeHash"])
        assert [text for text in expected if text not in page.text] == []
    assert f"Private {MARKUP}" in Page(buggy.cli("report", "--format", "html", "--include-prompts").stdout).text
    buggy.append(fees.SOURCE, ";")
    assert buggy.workspace.report().tree_hash != report["treeHash"]


def test_a_report_can_be_had_as_it_stood_at_any_event(fixed):
    fixed.assert_proven()
    fees.edit_without_fixing(fixed.write({fees.SOURCE: fees.FILES[fees.SOURCE]}))
    seqs = [event.seq for event in fixed.events() if event.type in ("task.started", "test.completed", "task.completed")]
    reports = [fixed.workspace.report(at_seq=seq) for seq in seqs]
    assert [(len(report.files), report.verdict.proven) for report in reports] == [
        (0, False),
        (1, False),
        (2, True),
        (2, True),
    ]
    assert not fixed.workspace.report().verdict.proven
