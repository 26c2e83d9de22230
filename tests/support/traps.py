"""Source full of code that looks as if it ran. The code itself says which lines did.

`ran.L` reads a proxy that writes the line's number to a file. It is no call, so it gives V8 no extra probe point.
"""

import re

SOURCE = """
«interface Shape { size: number }»
const ran«: any» = new Proxy({}, { get: (_, key) => (globalThis« as any»).markLine(key) });
const LIMIT«: number» = ran.L + 5;

function alwaysThrows(«_why?: string»)«: never» {
  throw new Error("no " + ran.L);
}
function afterThrow() {
  const before = ran.L;
  alwaysThrows("" + before);
  const after = ran.L;
  return after + ran.L;
}
function earlyReturn(flag«: boolean») {
  if (flag) {
    return ran.L;
  }
  const unreached = ran.L;
  return unreached
    ? ran.L
    : ran.L + 1;
}
function arms(flag«: boolean») {
  const plain = flag
    ? ran.L
    : ran.L + 1;
  const called = flag
    ? Math.abs(ran.L)
    : Math.abs(ran.L + 1);
  const nested = !flag
    ? ran.L
    : plain > 99
      ? ran.L + 2
      : ran.L + 3;
  return plain + called + nested + ran.L;
}
function defaults(
  given«: number» = Math.abs(ran.L),
  missing«: number» = Math.abs(ran.L),
) {
  return given + missing + ran.L;
}
function* neverStarted() {
  const first = ran.L;
  yield first + ran.L;
}
function* halfDone() {
  yield ran.L;
  yield ran.L + 1;
}
async function afterRejection() {
  const before = ran.L;
  await Promise.reject(new Error("" + before));
  return ran.L;
}
function caught() {
  let total = ran.L;
  try {
    alwaysThrows("" + ran.L);
    total += ran.L;
  } catch (error) {
    total += ran.L;
  } finally {
    total += ran.L;
  }
  return total + ran.L;
}
function loops(items«: number[]») {
  let total = ran.L;
  for (const item of items) {
    total += item + ran.L;
  }
  while (true) {
    if (total < 99) break;
    total += ran.L;
  }
  switch (total) {
    case 99:
      return ran.L;
    default:
      total += ran.L;
  }
  return total + ran.L;
}
const usedArrow = (value«: number») =>
  value + ran.L;
const unusedArrow = (value«: number») =>
  value + ran.L;
const curried = (a«: number») =>
  (b«: number») =>
    a + b + ran.L;
function callbacks(items«: number[]») {
  return items.map((item) =>
    item + ran.L);
}
class Box {
  size = ran.L;
  constructor() {
    this.size += ran.L;
  }
  get unread() {
    return ran.L;
  }
  grow(«by?: Shape») {
    return this.size + ran.L;
  }
}
class NeverMade {
  size = ran.L;
}
function lastAndUnused() {
  return "💶 é" + ran.L;
}
"""
EXPORTS = (
    "LIMIT, afterThrow, earlyReturn, arms, defaults, neverStarted, halfDone, afterRejection, caught, loops, "
    "usedArrow, unusedArrow, curried, callbacks, Box, NeverMade, lastAndUnused"
)
TESTS = """
test("throws", () => { throws(afterThrow); });
test("branches", () => { equal(earlyReturn(true) + arms(true) + arms(true) + defaults(0), 3 * 2); });
test("generators", () => { neverStarted(); equal(halfDone().next().value, 0); });
test("rejects", async () => { equal(await afterRejection().catch(() => "rejected"), "rejected"); });
test("blocks", () => { equal(caught() + loops([]) + LIMIT, 5); });
test("functions", () => { curried(1); equal(usedArrow(1) + callbacks([]).length + new Box().grow(), 1); });
"""
COUNTS = {"arms": 2, "afterThrow": 1, "alwaysThrows": 2, "usedArrow": 1, "grow": 1}
UNCALLED = ("unusedArrow", "unread", "lastAndUnused")


def source_for(setup, log):
    """The source, and the numbers of its marked lines."""
    code = SOURCE.replace(
        "(globalThis« as any»).markLine(key)", f"(appendFileSync({str(log)!r}, String(key) + ' '), 0)"
    )
    lines = setup.source(setup.import_line("node:fs", "appendFileSync") + code, EXPORTS).split("\n")
    marked = {number for number, line in enumerate(lines, 1) if "ran.L" in line}
    return "\n".join(line.replace("ran.L", f"ran.L{number}") for number, line in enumerate(lines, 1)), marked


def lines_that_ran(log):
    return {int(number) for number in re.findall(r"L(\d+)", log.read_text())}
