"""Code that a server runs for a Playwright test, or only for the check that it is up."""

import re

import pytest

from support import web_apps

EXECUTED = "changed-node-executed"
PAGES = "export const home = () => 1;\nexport const fee = () => 1;\n"
SERVER = """
    import { createServer } from "node:http";
    import { home, fee } from "./pages.js";
    createServer(({ url }, response) => response.end(String(url === "/" ? home() : fee()))).listen(PORT, "127.0.0.1");
"""
ASKS = 'test("fee", async ({ request }) => expect(await (await request.get("/fee")).text()).toBe("2"));\n'
PAGE = "src/pages.js"
THROWING = """export const fee = (days) => (days > 10 ? 20 : days * 2);
export function refuse(days) {
  if (days > 10) return 0;
  const twice = days * 2; throw new Error(String(twice));
}
"""
RENDERS = """
    import assert from "node:assert";
    import { test } from "node:test";
    import { createServer } from "vite";
    test("renders", async () => {
      const server = await createServer({ server: { middlewareMode: true, ws: false, watch: null } });
      const { fee, refuse } = await server.ssrLoadModule("/src/pages.js");
      assert.equal(fee(3), 6);
      assert.throws(() => refuse(1), (error) => !console.log(error.stack));
      await server.close();
    });
"""
FRAME = r"refuse .*pages\.js:\d+:\d+"


def test_what_only_the_check_of_the_server_ran_is_no_evidence(project):
    port = web_apps.free_port()
    files = {"src/pages.js": PAGES, "src/server.js": SERVER.replace("PORT", str(port))}
    web_apps.install(project, "playwright test").write(files | web_apps.playwright_config(port, "node src/server.js"))
    project.start()
    project.write({"src/pages.js": PAGES.replace("1", "2"), "e2e/fee.spec.js": web_apps.PLAYWRIGHT + ASKS})
    project.test("npm", "test")
    verdict = project.assert_blocked(EXECUTED, "only for a request before the first test")
    assert (verdict.lines("not_measured"), verdict.lines("executed")) == ([1], [2])
    assert "`proof-replay challenge --measure`" in verdict["nextStep"]


# The Vite of each of these toolchains is 5, 7 and 8.
@pytest.mark.parametrize(
    "toolchain", ["vitest4", *(pytest.param(name, marks=pytest.mark.wide) for name in ("vitest2", "vitest3"))]
)
def test_what_vite_runs_on_the_server_is_measured_and_its_stack_traces_stay_true(project, toolchain):
    project.use_toolchain(toolchain).write({"package.json": {"type": "module"}, "render.test.js": RENDERS})
    project.write({PAGE: "export const fee = (days) => days;\n"})
    project.start()
    project.write({PAGE: THROWING})
    bare, recorded = project.run("node", "--test"), project.test("node", "--test")
    assert re.findall(FRAME, recorded.stdout) == re.findall(FRAME, bare.stdout) != []
    assert web_apps.not_executed(project.status()) == [(PAGE, "20"), (PAGE, "return 0;")]
