"""A command that failed before the project's code ran is no reproduction, whatever makes it pass later."""

import pytest

from support import fees
from support.project import TOOLCHAINS

wide = pytest.mark.wide
NO_CODE_RAN = "failed, but before any of the project's code ran"
# It passes with the bug in place, and runs the line that is edited.
CHECK = 'require("./src/fee.js").lateFee(3);\n'
CAP = {"src/cap.js": "exports.cap = 20;\n"}


def install_program(project, name, script):
    project.write({f"node_modules/.bin/{name}": f"#!/bin/sh\n{script}\n"})
    (project.root / "node_modules/.bin" / name).chmod(0o755)


def install_package(project, name):
    project.write({f"node_modules/{name}/index.js": "module.exports = {};\n"})


def with_script(project, script):
    return project.write({"package.json": {"name": "fees", "scripts": {"test": script}}})


@pytest.fixture(autouse=True)
def offline(project):
    project.env["npm_config_offline"] = "true"
    project.add_to_path(TOOLCHAINS / "workspaces/node_modules/.bin")
    project.add_to_path(project.root / "node_modules/.bin")


@pytest.mark.parametrize(
    "command",
    [
        ("sh", "-c", "checker | grep -q ok"),
        pytest.param(("make", "check"), marks=wide),
        pytest.param(("sh", "-c", "npm test || exit 1"), marks=wide),
        pytest.param(("sh", "-c", "yarn test || exit 1"), marks=wide),
        pytest.param(("pnpm", "exec", "checker"), marks=wide),
        pytest.param(("npx", "--no", "checker"), marks=wide),
        pytest.param(("sh", "repro.sh"), marks=wide),
    ],
    ids=" ".join,
)
@pytest.mark.parametrize("is_node", [True, pytest.param(False, marks=wide)], ids=["node", "no node"])
def test_a_missing_program_that_is_then_installed(buggy, command, is_node):
    files = {"check.js": CHECK, "Makefile": b"check:\n\tchecker\n", "repro.sh": "checker | grep -q ok\n"}
    with_script(buggy, "checker").write(files).start()
    buggy.red(*command)
    install_program(buggy, "checker", "node check.js && echo ok" if is_node else "echo ok")
    if is_node:
        fees.edit_without_fixing(buggy)
    else:
        buggy.write({"settings.json": {"unrelated": True}})
    buggy.test(*command)
    verdict = buggy.assert_blocked("reproduction", "failed, but `checker` was not installed then")
    assert "proof-replay challenge" in verdict["nextStep"]


def test_a_runner_that_is_not_installed(buggy):
    with_script(buggy, "absent-runner").start()
    buggy.test("npm", "test", expect=127)
    step = buggy.assert_blocked("reproduction")["nextStep"]
    assert step.startswith("The command exited with 127: a program in it could not be run, which is no reproduction.")


@pytest.mark.parametrize(
    "command",
    [
        ("npm", "run", "absent"),
        pytest.param(("yarn", "absent"), marks=wide),
        pytest.param(("pnpm", "run", "absent"), marks=wide),
        pytest.param(("npx", "--no", "absent-runner"), marks=wide),
        pytest.param(("node", "absent.js"), marks=wide),
        pytest.param(("node", "--no-such-flag", "src/fee.js"), marks=wide),
        pytest.param(("node", "--require", "absent-package", "src/fee.js"), marks=wide),
        pytest.param(("mocha", "--ui", "absent", "test/fee.test.js"), marks=wide),
        pytest.param(("mocha", "test/absent.js"), marks=wide),
    ],
    ids=" ".join,
)
def test_a_command_that_cannot_start_is_refused_at_once(started, command):
    started.add_to_path(TOOLCHAINS / "mocha/node_modules/.bin")
    started.red(*command)
    verdict = started.assert_blocked("reproduction", NO_CODE_RAN)
    assert verdict["nextStep"].startswith("Make sure that the command can start")
    assert verdict["reproducingTests"] == []
    started.test()
    assert started.status()["nextStep"].startswith("Write a test that fails")


@pytest.mark.parametrize(
    ("command", "script"),
    [
        (("node", "check.js"), "check.js"),
        pytest.param(("node", "check"), "check.js", marks=wide),
        pytest.param(("node", "--require", "./check.js", "src/fee.js"), "check.js", marks=wide),
        pytest.param(("python3", "check.py"), "check.py", marks=wide),
    ],
)
@pytest.mark.wide
def test_a_script_that_is_written_only_afterwards(started, command, script):
    started.red(*command)
    started.write({script: CHECK if script.endswith(".js") else "pass\n"})
    fees.edit_without_fixing(started)
    started.test(*command)
    started.assert_blocked("reproduction", f"{NO_CODE_RAN}: {script} did not exist")


@wide
def test_a_package_script_that_is_added_afterwards(started):
    started.red("npm", "run", "check")
    started.write({"package.json": {"scripts": {"check": "true"}}}).test("npm", "run", "check")
    started.assert_blocked("reproduction", NO_CODE_RAN)


@wide
def test_a_bad_option_in_the_environment(buggy):
    buggy.write({"check.js": CHECK, "repro.sh": "node check.js\n"}).start()
    buggy.red("sh", "repro.sh", env={"NODE_OPTIONS": "--no-such-flag"})
    fees.edit_without_fixing(buggy)
    buggy.test("sh", "repro.sh")
    buggy.assert_blocked("reproduction", NO_CODE_RAN)


@wide
def test_a_missing_dependency_of_the_runners_config(buggy):
    config = 'require("absent-preset");\nmodule.exports = { watchman: false };\n'
    test = 'test("runs", () => { require("../src/fee.js").lateFee(3); });\n'
    buggy.use_toolchain("jest29").write({"jest.config.js": config, fees.TESTS: test}).start()
    buggy.red("jest")
    buggy.assert_blocked("reproduction", NO_CODE_RAN)
    install_package(buggy, "absent-preset")
    fees.edit_without_fixing(buggy)
    buggy.test("jest")
    buggy.assert_blocked("reproduction", NO_CODE_RAN)


@pytest.fixture
def lacks_a_package(buggy):
    buggy.edit(fees.SOURCE, "function lateFee", 'require("extra");\nfunction lateFee')
    buggy.start()
    buggy.red()
    return buggy


@pytest.mark.wide
def test_a_missing_dependency_of_the_file_that_is_then_edited(lacks_a_package):
    install_package(lacks_a_package, "extra")
    lacks_a_package.edit(fees.SOURCE, 'fee + " due"', "`${fee} due`")
    lacks_a_package.test()
    lacks_a_package.assert_blocked("reproduction", "failed, but `extra` was not installed then")


@wide
def test_making_a_missing_dependency_optional_is_proven(lacks_a_package):
    lacks_a_package.edit(fees.SOURCE, 'require("extra");', 'try { require("extra"); } catch { exports.bare = true; }')
    lacks_a_package.test()
    lacks_a_package.assert_proven()


@pytest.mark.parametrize(
    ("command", "files"),
    [
        (("node", "-e", 'require("./src/cap.js")'), {}),
        pytest.param(("node", "repro.js"), {"repro.js": 'require("./src/cap.js");\n'}, marks=wide),
        pytest.param(("node", "repro.mjs"), {"repro.mjs": 'import "./src/cap.js";\n'}, marks=wide),
        pytest.param(("sh", "repro.sh"), {"repro.sh": "node -e 'require(\"./src/cap.js\")'\n"}, marks=wide),
    ],
)
def test_a_repro_of_a_module_that_is_yet_to_be_added_is_proven(started, command, files):
    started.write(files).red(*command)
    started.write(CAP).test(*command)
    started.assert_proven()


@pytest.mark.parametrize(
    "command",
    [
        ("sh", "repro.sh"),
        pytest.param(("make", "check"), marks=wide),
        pytest.param(("npm", "test"), marks=wide),
        pytest.param(("grep", "-rq", "20", "config"), marks=wide),
    ],
    ids=" ".join,
)
def test_a_repro_that_needs_no_node_is_proven(buggy, command):
    check = "grep -rq 20 config"
    files = {"config/fees.json": {"cap": 10}, "repro.sh": f"{check}\n", "Makefile": f"check:\n\t{check}\n".encode()}
    with_script(buggy, check).write(files).start()
    buggy.red(*command)
    buggy.edit("config/fees.json", "10", "20")
    buggy.test(*command)
    buggy.assert_proven()
