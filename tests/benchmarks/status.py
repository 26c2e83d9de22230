"""`status` on a repository with a reproduced and fixed bug, beside Python's start-up."""

import sys

from benchmarks.suites import module_text
from benchmarks.timing import SCALE, medians, report, scratch_project
from support import fees

FILES = 1000 * SCALE


def status():
    with scratch_project() as project:
        modules = {f"src/area{n % 40}/module{n}.js": module_text(n) + "module.exports = { run };" for n in range(FILES)}
        project.write(fees.FILES | modules).commit_all()
        project.start()
        project.append(fees.TESTS, fees.REGRESSION_TEST)
        project.red()
        fees.fix(project)
        project.test()
        project.cli("scan")
        assert project.status()["proven"]
        floor, measured = medians(20, lambda: project.run(sys.executable, "-c", "pass"), lambda: project.cli("status"))
        report(f"status, {FILES:,} files, over Python's start-up", floor, measured, measured - floor, 0.3, " s")
