"""An upgrade in place, from the real 0.5.0, in the middle of an agent's session."""

import json
import subprocess
import sys

import pytest

from proof_replay_stubs.version import VERSION
from support import fees
from support.agent import Agent
from support.project import REPOSITORY
from support.wheels import built_wheel

FROM_GIT = f"git+{REPOSITORY.as_uri()}"
# Named in full, so that pip builds it only once.
FIRST_RELEASE = f"{FROM_GIT}@68fb8d79a13f181e7e02a7a6713fcb5d3ae4187e"


@pytest.mark.wide
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_work_goes_on_over_the_hooks_and_the_daemon_of_the_first_release(buggy, tmp_path, source):
    programs = tmp_path / "venv/bin"
    subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    buggy.add_to_path(programs)

    def install(wanted):
        subprocess.run([programs / "pip", "install", "--quiet", "--upgrade", wanted], check=True, cwd=tmp_path)

    def cli(*words, **options):
        return buggy.run(programs / "proof-replay", *words, **options)

    def daemons_version():
        return json.loads(cli("daemon", "status", "--json").stdout)["version"]

    def event_ids():
        return [json.loads(line)["id"] for line in cli("replay", "--json").stdout.splitlines()]

    install(FIRST_RELEASE)
    cli("claude", "install")
    agent = Agent(buggy).begin()
    agent.append(fees.TESTS, fees.REGRESSION_TEST)
    agent.run("npm test", expect=1)
    assert daemons_version() == "0.5.0"
    earlier = event_ids()

    install(FROM_GIT if source == "git" else built_wheel(tmp_path))
    agent.edit(fees.SOURCE, "return days * 1;", "if (days > 10) return 20;\n  return days * 2;")
    agent.run("npm test")
    assert "return 20;" in agent.blocked()
    agent.append(fees.TESTS, 'test("caps", () => assert.equal(lateFee(11), 20));\n')
    agent.run("npm test")
    assert agent.allowed().startswith("proven")
    assert daemons_version() == VERSION
    assert event_ids()[: len(earlier)] == earlier
    cli("doctor")
    cli("daemon", "stop")

    install(FIRST_RELEASE)
    ledger = buggy.root / ".proof-replay/ledger.db"
    content = ledger.read_bytes()
    assert "ledger-too-new" in cli("status", expect=1).stderr
    assert ledger.read_bytes() == content
