import pytest

from support.graphs import Exported, empty
from support.graphs_in_process import graph_on, missed_by_search
from support.project import Project


@pytest.fixture(scope="session")
def shared_project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graph")
    project = Project(folder / "project", folder / "home")
    yield project
    project.workspace.stop_daemon()


@pytest.fixture
def graph_of(shared_project):
    """The graph of just these files. One daemon serves every test, and each also holds the search for callers."""

    def exported(files):
        project = empty(shared_project).write(files)
        assert missed_by_search(graph_on(project.root)) == []
        return Exported(project)

    return exported
