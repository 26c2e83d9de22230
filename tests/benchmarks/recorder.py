"""A recorded test command beside the bare one. The recorded time is the whole of `proof-replay test`."""

from benchmarks.suites import change_one_file, write_suite
from benchmarks.timing import medians, report, scratch_project
from support.setups import SETUPS

ROUNDS = 3


def compare(name, setup_id, target, change=change_one_file, **size):
    setup = next(setup for setup in SETUPS if setup.id == setup_id)
    with scratch_project() as project:
        write_suite(project, setup, **size)
        project.start()
        change(project, setup)
        bare, recorded = medians(ROUNDS, lambda: project.run("npm", "test"), lambda: project.test("npm", "test"))
        assert project.status().lines("executed"), "the recorder saw nothing"
        report(name, bare, recorded, recorded / bare, target, "x")


def node_test():
    compare("node:test, 16 files", "commonjs", 1.3, test_files=16, rows=9000, loading_changed=4)
    compare("node:test with tsx, 16 files", "tsx", 1.3, test_files=16, rows=4000, loading_changed=4)
    compare("node:test, 60 files that do next to nothing", "commonjs", 1.3, test_files=60, rows=10, loading_changed=4)
