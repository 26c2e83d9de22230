"""Services, completion and platforms."""

import plistlib
import sys
from pathlib import Path

from proof_replay.installers.service import launchd_agent, systemd_unit
from support.project import PROOF_REPLAY, REPOSITORY

AWKWARD = 'my "50%" $HOME \\ caf\u00e9'


def test_the_systemd_unit_is_valid(new_project, tool):
    project = new_project(AWKWARD)
    unit = Path(project.cli("daemon", "install-service", "--manager", "systemd").stdout.strip())
    assert unit.parent == Path(project.env["HOME"], ".config/systemd/user")
    assert 'my \\"50%%\\" $$HOME \\\\ caf\u00e9"\n' in unit.read_text()
    done = project.run(tool("systemd-analyze"), "verify", "--man=no", unit)
    assert unit.name not in done.stderr


def test_the_launchd_agent_names_the_workspace(new_project):
    project = new_project(f"{AWKWARD} <&>")
    agent = Path(project.cli("daemon", "install-service", "--manager", "launchd").stdout.strip())
    arguments = plistlib.loads(agent.read_bytes())["ProgramArguments"]
    assert arguments == [PROOF_REPLAY, "daemon", "run", "--root", str(project.root)]


def test_the_examples_in_deploy_are_what_it_writes():
    for make, name in ((systemd_unit, "systemd/proof-replay.service"), (launchd_agent, "launchd/proof-replay.plist")):
        assert make("/usr/local/bin/proof-replay", Path("/srv/shop")).text == (REPOSITORY / "deploy" / name).read_text()


def test_bash_completes_commands_and_options(project):
    project.add_to_path(Path(PROOF_REPLAY).parent)
    script = """
        eval "$(proof-replay completion bash)"
        COMP_WORDS=(proof-replay "$@") COMP_CWORD=$#
        _proof_replay_completion proof-replay; echo "${COMPREPLY[@]}"
    """
    assert project.run("bash", "-c", script, "bash", "daemon", "st").stdout == "start status stop\n"
    assert project.run("bash", "-c", script, "bash", "gc", "--o").stdout == "--older-than\n"
    assert not (project.root / ".proof-replay").exists()


def test_another_platform_gets_one_line(project):
    script = "import sys; from proof_replay.__main__ import main; sys.platform = 'win32'; main()"
    assert project.run(sys.executable, "-c", script, expect=1).stderr.endswith("WSL 2 [unsupported-platform]\n")
