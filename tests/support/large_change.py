"""A change of 30 files and over 6,000 lines, in which five places never ran."""

from support import fees

SECRET = "ghp_" + "a1B2" * 9
# For each place that no test reaches, the code that did not run.
UNRUN = {
    "src/part20.js": "return -1;",
    "src/part21.js": "fallback(n)",
    "src/part22.js": "rare(n)",
    "src/part23.js": "afterAllThat(n)",
    "src/wide.js": "return 0;",
}
_PARTS = [f"src/part{n:02}.js" for n in range(24)]
_MOVED = "".join(f"exports.limit{n} = {n};\n" for n in range(10))


def _part(*added):
    return "\n".join(["exports.run = function (n) {", "  let total = n;", *added, "  return total;", "};", ""])


def _wide(first="", last=""):
    steps = [f"  n += {step};" for step in range(2000)]
    return "\n".join(["exports.run = function (n) {", first, *steps, last, "  return n;", "};", ""])


def make_large_change(project):
    paths = [*_PARTS, "src/wide.js", "src/a_table.js", "src/bounds.js"]
    project.write(fees.FILES | {path: _part() for path in _PARTS})
    project.write({"src/wide.js": _wide(), "src/limits.js": _MOVED, "src/ends.js": "exports.a = 1;\nexports.b = 2;\n"})
    project.start()
    project.append(fees.TESTS, fees.REGRESSION_TEST)
    project.red()
    fees.fix(project)
    steps = [f"  total += {step};" for step in range(12)]
    padding = ", ".join(map(str, range(300)))
    texts = {path: _part(*steps) for path in _PARTS} | {
        "src/part20.js": _part(*steps, "  if (n < 0) {", "    return -1;", "  }"),
        "src/part21.js": "\ufeff" + _part("\ttotal += '😀\t日本'.length || fallback(n);").replace("\n", "\r\n"),
        "src/part22.js": _part(
            f'  total += "{SECRET}".length > 1 ? Math.abs(n) : rare(n);', '  n = { token: "access_token" };'
        ),
        "src/part23.js": _part(f"  total += [{padding}].length || afterAllThat(n); total += [{padding}].length;"),
        "src/wide.js": _wide("  n += 0.5;", "  if (n < 0) return 0;"),
        "src/a_table.js": "exports.table = [\n" + "".join(f"  {n},\n" for n in range(6000)) + "];\n",
        "src/bounds.js": _MOVED.replace("= 9", "= 90"),
        "src/ends.js": "exports.a = 1;\r\nexports.b = 2;\r\n",
        "deploy.tfvars": f'region = "{SECRET[4:]}"\n',
        "logo.png": "\0PNG",
        "test/parts.test.js": 'require("node:test")("runs each part", () => {\n'
        + "".join(f'  require("../{path}").run?.(1);\n' for path in paths)
        + "});\n",
    }
    for path, text in texts.items():
        (project.root / path).write_bytes(text.encode())
    (project.root / "src/limits.js").unlink()
    project.test()
    return project
