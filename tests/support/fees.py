"""A small project with one bug: a day costs 1, and should cost 2."""

SOURCE = "src/fee.js"
TESTS = "test/fee.test.js"
IMPORTS = """
const assert = require("node:assert/strict");
const { test, describe } = require("node:test");
const { lateFee, label } = require("../src/fee.js");
"""
REGRESSION_TEST = """
test("charges two a day", () => {
  assert.equal(lateFee(3), 6);
});
"""
LABEL_TEST = """
test("labels a fee", () => {
  assert.equal(label(4), "4 due");
});
"""
FILES = {
    "package.json": {"name": "fees", "scripts": {"test": "node --test"}},
    "README.md": "# Fees\n",
    SOURCE: """
        function lateFee(days) {
          if (days <= 0) {
            return 0;
          }
          return days * 1;
        }

        function label(fee) {
          return fee + " due";
        }

        module.exports = { lateFee, label };
    """,
    TESTS: IMPORTS + LABEL_TEST,
}
REPRO_SCRIPT = """
const assert = require("node:assert/strict");
assert.equal(require("./src/fee.js").lateFee(3), 6);
"""


def fix(project):
    project.edit(SOURCE, "days * 1", "days * 2")


def edit_without_fixing(project):
    project.edit(SOURCE, "days * 1", "days * 3")
