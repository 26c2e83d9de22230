from pathlib import Path

import pytest

from support.runner_project import RunnerProject
from support.setups import setup_named


@pytest.fixture
def under(request, project):
    """Installs a set-up, by name or as given, with the buggy fee module."""

    def install(setup):
        setup = setup_named(setup) if isinstance(setup, str) else setup
        if setup.needs_new_node:
            project.add_to_path(Path(request.getfixturevalue("stripping_node")).parent)
        setup.install(project)
        return RunnerProject(project, setup)

    return install


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """`make test` tries each runner's feature under a fifth of the runners, in turn. `make matrix` tries them all."""
    by_feature = {}
    for item in (item for item in items if item.path.name == "test_runner_features.py"):
        by_feature.setdefault(item.originalname, []).append(item)
    for turn, cases in enumerate(by_feature.values()):
        for number, case in enumerate(cases):
            if (number - turn) % min(5, len(cases)):
                case.add_marker(pytest.mark.wide)
