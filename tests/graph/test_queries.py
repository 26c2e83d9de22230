import json
import os
import pty
import shlex

import pytest

from support import fees

SHOP = {
    "src/cart.js": 'const { lateFee } = require("./fee.js");\nexports.total = (days) => lateFee(days + 1);\n',
    "test/cart.test.js": """
        const { total } = require("../src/cart.js");
        const test = require("node:test"); test("totals", () => { total(1); total(2); });
    """,
    "test/other.test.js": 'const test = require("node:test"); test("is apart", () => {});',
}


def lines(project, *arguments, **options):
    return project.cli("graph", *arguments, **options).stdout.splitlines()


def test_export_has_the_fields_that_scripts_rely_on(buggy):
    whole = json.loads(buggy.write(SHOP).cli("graph", "export").stdout)
    nodes = {node["label"]: node for node in whole["nodes"]}
    assert nodes["lateFee"].items() >= {"kind": "function", "file": fees.SOURCE, "line": 1, "endLine": 6}.items()
    call = {"source": nodes["total"]["id"], "target": nodes["lateFee"]["id"], "kind": "calls", "line": 2}
    assert [edge["confidence"] for edge in whole["edges"] if edge.items() >= call.items()] == ["high"]


def test_each_query_takes_any_spelling_of_its_target(buggy):
    call = "src/cart.js:2  total calls lateFee(days + 1)  src/fee.js:1"
    node_id = buggy.write(SHOP).workspace.graph.nodes("lateFee").nodes[0].id
    for target in ("lateFee", "src/fee.js:lateFee", "src/fee.js:3", node_id):
        assert lines(buggy, "callers", target) == [call]
    assert lines(buggy, "callees", "total") == [call]
    assert lines(buggy, "search", "LATE", "--kind", "function") == ["function  lateFee  src/fee.js:1"]
    assert "  parameters: days" in lines(buggy, "node", "lateFee")
    near, far = (lines(buggy, "neighbourhood", "lateFee", "--direction", "in", "--depth", n) for n in "12")
    assert call in near
    assert "test/cart.test.js:2  totals calls total(1)  src/cart.js:2" in set(far) - set(near)
    assert "[not-found]" in buggy.cli("graph", "callers", "nothing", expect=1).stderr
    assert "[not-found]" in buggy.cli("graph", "tests", "../outside.js", expect=1).stderr


def test_a_function_knows_what_ran_it_and_whether_that_is_stale(buggy):
    def observed():
        node = buggy.workspace.graph.nodes("lateFee").nodes[0]
        return [(seen.test_files, seen.count, seen.stale) for seen in node.observed]

    buggy.write(SHOP).start()
    assert observed() == []
    assert [line.split()[1] for line in lines(buggy, "tests", fees.SOURCE)] == ["static:", "static:"]
    buggy.test()
    assert observed() == [(["test/cart.test.js"], 2, False)]
    fees.fix(buggy)
    buggy.workspace.stop_daemon()
    assert observed() == [(["test/cart.test.js"], 2, True)]
    buggy.test("node", "--test", "test/cart.test.js")
    assert observed() == [(["test/cart.test.js"], 2, False)]


@pytest.mark.wide
def test_affected_tests_are_listed_observed_first(buggy):
    buggy.write(SHOP).write({"src/tax.js": "exports.tax = () => 1;"})
    header = 'const test = require("node:test");'
    buggy.write({"test/a.test.js": header + 'require("../src/tax.js"); test("only loads it", () => {});'})
    buggy.write({"test/z.test.js": header + 'test("t", () => { require("../src/" + "tax.js").tax(); });'})
    buggy.start()
    buggy.test()
    assert lines(buggy, "tests", "tax.js", cwd="src") == [
        "test/z.test.js  observed: it ran tax in src/tax.js",
        "test/a.test.js  static: it imports src/tax.js",
    ]


def test_the_next_step_names_the_cheapest_command_and_that_command_proves_it(buggy):
    buggy.write(SHOP).start()
    buggy.append(fees.TESTS, fees.REGRESSION_TEST)
    buggy.red("npm", "test")
    fees.fix(buggy)
    command = buggy.status()["nextStep"].split("`")[1]
    assert command.startswith("proof-replay test -- npm test -- ")
    assert fees.TESTS in command
    assert "other.test.js" not in command
    buggy.cli(*shlex.split(command)[1:])
    buggy.assert_proven()


@pytest.mark.wide
def test_a_cold_index_shows_a_progress_bar_on_a_terminal(project):
    body = "".join(f"export function f{n}(a) {{ return f{n}(a) + 1; }}\n" for n in range(300))
    project.write({f"src/m{n}.js": body for n in range(300)})
    terminal, inner = pty.openpty()
    scan = project.spawn("scan", stderr=inner)
    assert json.loads(scan.communicate()[0])["functions"] == 90_000
    os.write(inner, b"end")
    shown = os.read(terminal, 100_000)
    os.close(terminal), os.close(inner)
    assert b"Indexing" in shown


def test_callees_has_every_call_also_inside_named_callbacks(buggy):
    code = """
        const { lateFee } = require("./fee.js");
        function watch(days) {
          lateFee(1); lateFee(2);
          days.subscribe({ next: (day) => [day].map(function charge() { return lateFee(3); }) });
        }
    """
    edges = buggy.write({"src/watch.js": code}).workspace.graph.callees("watch").edges
    assert [edge.arguments for edge in edges] == [["1"], ["2"], ["3"]]


def test_each_test_file_has_its_own_count_and_what_none_ran_is_marked(buggy):
    def node(name):
        return buggy.workspace.graph.nodes(name).nodes[0]

    more = 'const test = require("node:test"); test("once", () => { require("../src/cart.js").total(3); });'
    idle = {"src/loaded.js": "exports.loaded = () => 1;", "src/apart.js": "exports.apart = () => 1;"}
    buggy.write(SHOP | idle | {"test/more.test.js": more + 'require("../src/loaded.js");'}).start()
    assert not node("apart").never_ran
    buggy.test()
    assert [line for line in lines(buggy, "node", "total") if "observed" in line] == [
        "  observed: 2 calls, under test/cart.test.js",
        "  observed: 1 call, under test/more.test.js",
    ]
    assert [node(name).never_ran for name in ("total", "loaded", "apart")] == [False, True, True]
    buggy.append("src/apart.js", "// No test has run since this.")
    assert not node("apart").never_ran
