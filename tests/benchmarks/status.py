"""`status` on a 1,000-file repository with a reproduced and fixed bug, beside Python's start-up."""

import sys

from benchmarks.suites import module_text
from benchmarks.timing import medians, report, scratch_project
from support import fees


def status():
    with scratch_project() as project:
        modules = {f"src/area{n % 40}/module{n}.js": module_text(n) + "module.exports = { run };" for n in range(1000)}
        project.write(fees.FILES | modules).commit_all()
        project.start()
        project.append(fees.TESTS, fees.REGRESSION_TEST)
        project.red()
        fees.fix(project)
        project.test()
        project.cli("scan")
        assert project.status()["proven"]
        floor, measured = medians(20, lambda: project.run(sys.executable, "-c", "pass"), lambda: project.cli("status"))
        report("status, 1,000 files, over Python's start-up", floor, measured, measured - floor, 0.3, " s")
