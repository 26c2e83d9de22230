"""The fee project, in the spelling of any set-up."""

FEE = """
    function lateFee(days«: number»)«: number» {
      return days * 1;
    }
"""
PASSING = 'test("free", () => { equal(lateFee(0), 0); });\n'
REGRESSION = 'test("two a day", () => { equal(lateFee(3), 6); });\n'


class RunnerProject:
    def __init__(self, project, setup):
        self.project = project
        self.setup = setup
        self.source = setup.source_path("fee")
        self.tests = setup.test_path("fee")

    def write_source(self, code=FEE, exports="lateFee"):
        self.project.write({self.source: self.setup.source(code, exports)})
        return self

    def write_tests(self, code, name="fee", names="lateFee"):
        self.project.write({self.setup.test_path(name): self.setup.test(code, fee=names)})
        return self

    def start(self, tests=PASSING + REGRESSION):
        self.write_source().write_tests(tests)
        self.project.start()
        return self

    def fix(self):
        self.project.edit(self.source, "days * 1", "days * 2")

    def fix_with_a_cap(self):
        """Line 3 is a new branch."""
        self.project.edit(self.source, "return days * 1;", "if (days > 10) {\n    return 20;\n  }\n  return days * 2;")

    def red(self, *options):
        return self.project.red("npm", "test", *(("--", *options) if options else ()))

    def green(self, *options):
        return self.project.test("npm", "test", *(("--", *options) if options else ()))

    def results(self):
        return {name.removeprefix(f"{self.tests} > "): outcome for name, outcome in self.project.last_results().items()}
