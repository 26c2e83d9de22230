import os
import shutil
import subprocess
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support import fees, mac_like  # noqa: E402
from support.agent import Agent  # noqa: E402
from support.project import PROOF_REPLAY, REPOSITORY, Project  # noqa: E402

pytest_plugins = ["pytester", "support.no_skips", "support.unit_guard", "support.mac_like"]


@pytest.fixture
def new_project(tmp_path):
    made = []

    def make(name="project"):
        made.append(Project(tmp_path / mac_like.folder_name(name), tmp_path / "home"))
        return made[-1]

    yield make
    for project in made:
        project.workspace.stop_daemon()


@pytest.fixture
def project(new_project):
    return new_project()


@pytest.fixture
def buggy(project):
    """The fee project, with no run open."""
    return project.write(fees.FILES)


@pytest.fixture
def started(buggy):
    buggy.start()
    return buggy


@pytest.fixture
def reproduced(started):
    """A regression test has been added, and seen to fail."""
    started.append(fees.TESTS, fees.REGRESSION_TEST)
    started.red()
    return started


@pytest.fixture
def fixed(reproduced):
    """Ready to finish as proven."""
    fees.fix(reproduced)
    reproduced.test()
    return reproduced


@pytest.fixture
def installed(buggy):
    buggy.add_to_path(Path(PROOF_REPLAY).parent)
    buggy.cli("claude", "install")
    return buggy


@pytest.fixture
def agent(installed):
    return Agent(installed).begin()


@pytest.fixture(scope="session")
def tool():
    """The path of a program that `make tools` installs."""

    def find(name):
        if path := shutil.which(name, path=f"{REPOSITORY / '.tools' / 'programs' / 'bin'}:{os.environ['PATH']}"):
            return path
        return pytest.skip(f"needs {name}")

    return find


@pytest.fixture(scope="session")
def stripping_node():
    """A Node that runs TypeScript by itself."""
    for node in (Path(shutil.which("node")), REPOSITORY / ".tools" / "node24" / "bin" / "node"):
        if node.exists():
            answer = subprocess.run([node, "-p", "process.features.typescript"], capture_output=True, text=True)
            if answer.stdout.strip() == "strip":
                return str(node)
    return pytest.skip("needs Node 22.18 or later: `make tools` installs it")
