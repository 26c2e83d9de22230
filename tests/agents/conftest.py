from pathlib import Path

import pytest

from support.agent import Agent
from support.project import PROOF_REPLAY


@pytest.fixture
def installed(buggy):
    buggy.add_to_path(Path(PROOF_REPLAY).parent)
    buggy.cli("claude", "install")
    return buggy


@pytest.fixture
def agent(installed):
    return Agent(installed).begin()
