"""A pytest plugin: under PROOF_REPLAY_TESTS_SKIP_NOTHING, a skip is a failure, however it was asked for."""

import os
import sys

import pytest

from support import mac_like

SWITCH = "PROOF_REPLAY_TESTS_SKIP_NOTHING"


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if mark := _platform_excuse(item):
        pytest.skip(mark.args[0])


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    report = yield
    return report if _platform_excuse(item) else _without_skip(report)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _without_skip((yield))


def _platform_excuse(item):
    return item.get_closest_marker("linux") if sys.platform != "linux" or mac_like.IS_ON else None


def _without_skip(report):
    # An expected failure is reported as a skip too, but it has run.
    if report.skipped and os.environ.get(SWITCH) and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"{report.longrepr[2]}, but {SWITCH} is set"
    return report
