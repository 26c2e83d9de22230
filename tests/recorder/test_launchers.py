"""Package managers and task runners between the command and the runner, and programs around the tests."""

import json
import shutil

import pytest

from support import fees
from support.marks import wide
from support.project import TOOLCHAINS
from support.runner_project import PASSING, REGRESSION

MOCHA_TEST = 'const { equal } = require("node:assert");\nconst { lateFee } = require("../fee.js");\n'


@pytest.fixture
def monorepo(project):
    project.use_toolchain("mocha").add_to_path(TOOLCHAINS / "workspaces" / "node_modules" / ".bin")
    project.env |= {"TURBO_TELEMETRY_DISABLED": "1", "TURBO_NO_UPDATE_NOTIFIER": "1"}
    manifest = {"name": "all", "private": True, "workspaces": ["packages/*"], "packageManager": "npm@11.0.0"}
    project.write(
        {
            "package.json": manifest,
            "package-lock.json": {"lockfileVersion": 3, "packages": {}},
            "pnpm-workspace.yaml": "packages: [packages/*]\n",
            "turbo.json": {"tasks": {"test": {}}},
            ".gitignore": "node_modules\n.turbo\n",
        }
    )
    for name in ("fees", "other"):
        project.write(
            {
                f"packages/{name}/package.json": {"name": name, "version": "1.0.0", "scripts": {"test": "mocha"}},
                f"packages/{name}/fee.js": "exports.lateFee = (days) => {\n  return days * 1;\n};\n",
                f"packages/{name}/test/fee.js": MOCHA_TEST + PASSING.replace("test(", "it("),
            }
        )
    project.append("packages/fees/test/fee.js", REGRESSION.replace("test(", "it("))
    return project


@pytest.mark.parametrize(
    "command",
    [
        "npm test --workspaces",
        "pnpm -r test",
        *wide("npx mocha packages/*/test", "yarn workspaces run test", "turbo test"),
    ],
)
def test_a_fix_in_one_package_of_a_workspace(monorepo, command):
    if command.startswith(("pnpm", "yarn")):
        monorepo.edit("package.json", ',\n  "packageManager": "npm@11.0.0"', "")
    monorepo.commit_all()
    monorepo.start()
    monorepo.red("sh", "-c", command)
    assert monorepo.last_results()["packages/fees/test/fee.js > two a day"] == "failed"
    monorepo.edit("packages/fees/fee.js", "return days * 1;", "if (days > 10) return 20;\n  return days * 2;")
    monorepo.test("sh", "-c", command)
    monorepo.assert_blocked("changed-node-executed", "packages/fees/fee.js:2 never ran")
    monorepo.edit("packages/fees/fee.js", "if (days > 10) return 20;", "")
    monorepo.test("sh", "-c", command)
    monorepo.assert_proven()


@pytest.mark.wide
def test_a_result_that_turborepo_replays_is_no_evidence(monorepo):
    monorepo.commit_all()
    monorepo.start()
    monorepo.red("turbo", "test")
    monorepo.edit("packages/fees/fee.js", "days * 1", "days * 2")
    monorepo.run("turbo", "test")
    replayed = monorepo.test("turbo", "test")
    assert "FULL TURBO" in replayed.stdout
    assert "add --force" in replayed.stderr
    monorepo.assert_blocked("passing-verification", "add --force")
    monorepo.test("turbo", "test", "--force")
    monorepo.assert_proven()


TAPE_TEST = """
const tape = require("tape");
tape("two a day", (t) => { t.equal(require("../src/fee.js").lateFee(3), 6); t.end(); });
"""


def test_tape_works_at_command_level(buggy):
    buggy.use_toolchain("workspaces").write({"test/fee.tape.js": TAPE_TEST}).start()
    buggy.red("tape", "test/fee.tape.js")
    fees.fix(buggy)
    buggy.test("tape", "test/fee.tape.js")
    assert [test["commandLevel"] for test in buggy.assert_proven()["reproducingTests"]] == [True]


def test_code_that_ran_beside_the_runner_is_not_measured(started):
    started.use_toolchain("workspaces").write({"e2e/fee.js": TAPE_TEST})
    fees.fix(started)
    started.edit(fees.SOURCE, "return 0;", "return -1;")
    started.test("sh", "-c", f"tape e2e/fee.js && node --test {fees.TESTS}")
    verdict = started.status()
    assert (verdict.lines("not_measured"), verdict.lines("not_executed")) == ([5], [3])


@pytest.mark.parametrize(
    ("through", "program"),
    [
        ("npm", "bun"),
        ("sh", "cypress"),
        *wide(("npm", "cypress"), ("sh", "firefox-esr"), ("sh", "bun"), ("sh", "msedge")),
    ],
)
def test_code_that_may_have_run_in_another_runtime_is_not_measured(started, program, through, tmp_path):
    # The recorder never sees inside these programs, so only the name matters.
    (tmp_path / program).symlink_to(shutil.which("true"))
    started.add_to_path(tmp_path)
    script = f"node --test && CI=1 {program} test"
    started.write({"package.json": {"scripts": {"test": script}}})
    fees.fix(started)
    started.test(*(("npm", "test") if through == "npm" else ("sh", "-c", script)))
    started.assert_blocked("changed-node-executed", f"could not be measured: it may have run in {program}")


SERVER = """
const { lateFee } = require("./fee.js");
const server = require("node:http").createServer((request, response) => {
  response.end(String(lateFee(Number(request.url.slice(1)))));
});
server.listen(process.argv[2], () => console.log("ready"));
"""
ASK = """
const ask = (days) => new Promise((done) => {
  require("node:http").get({ socketPath: SOCKET, path: `/${days}` }, (reply) => reply.on("data", (fee) => done(+fee)));
});
"""
START = """
require("node:fs").rmSync(SOCKET, { force: true });
const server = require("node:child_process").spawn(process.execPath, ["src/server.js", SOCKET], { env: {} });
await require("node:events").once(server.stdout, "data");
"""


def test_a_server_that_a_test_spawns_and_kills_counts_as_run_by_it(project, under, tmp_path_factory):
    socket = f"const SOCKET = {json.dumps(str(tmp_path_factory.mktemp('s') / 's'))};"
    project.write({"src/server.js": SERVER})
    body = f"{START} try {{ equal(await ask(3), 6); }} finally {{ server.kill('SIGKILL'); }}"
    fee = under("mocha10").start(f'{socket}{ASK}test("two a day", async () => {{ {body} }});')
    fee.red()
    project.edit(fee.source, "return days * 1;", "return days < 0\n    ? 0\n    : days * 2;")
    fee.green()
    verdict = project.status()
    assert (verdict.lines("executed"), verdict.lines("not_executed")) == ([2, 4], [3])
    assert all("two a day" in s["tests"][0] for s in verdict["changedStatements"] if s["state"] == "executed")


def test_a_server_shared_by_the_test_files_counts_for_each(project, under, tmp_path_factory):
    socket = f"const SOCKET = {json.dumps(str(tmp_path_factory.mktemp('s') / 's'))};"
    fee = under("mocha10")
    root_hooks = f"{socket} let kept; before(async () => {{ {START} kept = server; }}); after(() => kept.kill());"
    project.write({"src/server.js": SERVER, "test/0.setup.js": root_hooks})
    fee.write_tests(f'{socket}{ASK}test("free", async () => {{ equal(await ask(0), 0); }});', "earlier")
    fee.start(f'{socket}{ASK}test("two a day", async () => {{ equal(await ask(3), 6); }});').red()
    fee.fix()
    fee.green()
    project.assert_proven()


def test_a_program_that_a_test_runs_counts_as_run_by_it(project, under):
    project.write({"cli.js": 'console.log(require("./src/fee.js").lateFee(3));'})
    run = 'require("node:child_process").execSync("node cli.js")'
    fee = under("jest29-plain").start(f'test("prints", () => {{ equal(Number({run}), 6); }});')
    fee.red()
    fee.fix()
    fee.green()
    project.assert_proven()


DEBUGGING_CLIENT = """
const socket = new WebSocket(process.argv[1]);
const send = (id, method) => socket.send(JSON.stringify({ id, method }));
let pauses = 0;
socket.onopen = () => { send(1, "Debugger.enable"); send(2, "Runtime.runIfWaitingForDebugger"); };
socket.onmessage = ({ data }) => {
  const { method, params, id, result } = JSON.parse(data);
  if (method === "Debugger.paused" && params.callFrames[0].functionName === "lateFee") {
    const ask = { callFrameId: params.callFrames[0].callFrameId, expression: "days" };
    setTimeout(() => socket.send(JSON.stringify({ id: 9, method: "Debugger.evaluateOnCallFrame", params: ask })), 200);
  } else if (method === "Debugger.paused") send(3 + pauses++, "Debugger.resume");
  if (id === 9) { console.log(result?.result.value); socket.close(); }
};
"""


def test_the_users_debugger_still_stops_at_a_debugger_statement(started):
    started.write({"repro.js": fees.REPRO_SCRIPT})
    started.edit(fees.SOURCE, "return days * 1", "debugger;\n  return days * 2")
    process = started.spawn("test", "--", "node", "--inspect-brk=127.0.0.1:0", "repro.js")
    url = process.stderr.readline().split()[-1]
    assert started.run("node", "--experimental-websocket", "-e", DEBUGGING_CLIENT, url).stdout == "3\n"
    process.communicate(timeout=60)
    assert process.returncode == 0
    assert started.status().lines("executed") == [5, 6]
