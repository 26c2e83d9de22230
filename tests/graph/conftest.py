import pytest

from support.graphs import Exported, empty
from support.project import Project


@pytest.fixture(scope="session")
def shared_project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graph")
    project = Project(folder / "project", folder / "home")
    yield project
    project.workspace.stop_daemon()


@pytest.fixture
def graph_of(shared_project):
    """The graph of just these files. One daemon serves every test."""
    return lambda files: Exported(empty(shared_project).write(files))
