"""Playwright Test with Chromium and Vite's dev server."""

import json
from base64 import b64encode
from hashlib import sha384

import pytest

from support import web_apps
from support.agent import TRUE_PROOF, Agent
from support.web_apps import PAGE, PLAYWRIGHT, REACT_APP, TWO_A_DAY, not_executed, running, vite, vite_app

SPEC = "e2e/bill.spec.js"
CAPPED = "if (days > 10) {\n    return 20;\n  }\n  return days * 2;"
MORE_MARKUP = """</output>
      {days > 10 && <p>capped</p>}
      <button onClick={() => setDays(30)}>ignore</button>"""
UNRUN = [("src/bill.jsx", "<p>capped</p>"), ("src/bill.jsx", "setDays(30)"), ("src/fee.js", "return 20;")]
CAP_TEST = """
test("capped", async ({ page }) => {
  await page.goto("/");
  await page.getByText("ignore").click();
  await page.getByText("capped").waitFor();
  expect(await page.locator("output").textContent()).toBe("20");
});
"""


def fix_with_more(project):
    project.edit("src/fee.js", "return days * 1;", CAPPED)
    project.edit("src/bill.jsx", "</output>", MORE_MARKUP)


def unrun(verdict):
    """Without the handler as a whole, which is listed beside its body."""
    return [place for place in not_executed(verdict) if not place[1].startswith("() =>")]


def test_a_fix_is_refused_for_each_place_that_did_not_run_and_proven_once_all_have(project):
    vite_app(project, REACT_APP | {SPEC: PLAYWRIGHT + TWO_A_DAY})
    project.start()
    project.red("npm", "test")
    fix_with_more(project)
    project.test("npm", "test")
    assert unrun(project.assert_blocked("changed-node-executed")) == UNRUN

    project.append(SPEC, CAP_TEST)
    project.test("npm", "test")
    tests = {s["text"]: s["tests"] for s in project.assert_proven()["changedStatements"]}
    assert tests["return days * 2;"] == [f'"two a day" ({SPEC})']
    assert tests["return 20;"] == [f'"capped" ({SPEC})']


def test_a_server_that_was_already_running_is_measured_where_it_serves_the_files_on_disk(project):
    port = vite_app(project, REACT_APP | {SPEC: PLAYWRIGHT + TWO_A_DAY})
    project.start()
    fix_with_more(project)
    with running(project, vite(port), port):
        project.test("npm", "test")
    assert unrun(project.status()) == UNRUN


@pytest.mark.wide
def test_a_server_that_serves_other_content_proves_nothing_and_misleads_no_challenge(new_project):
    project, other = new_project(), new_project("other")
    port = vite_app(project, REACT_APP | {SPEC: PLAYWRIGHT + TWO_A_DAY})
    vite_app(other, REACT_APP)
    project.start()
    project.edit("src/fee.js", "days * 1", "days * 2")
    other.edit("src/fee.js", "days * 1", "days + 3")
    with running(other, vite(port), port):
        project.test("npm", "test")
        [statement] = project.status()["changedStatements"]
        assert statement["state"] == "not_measured"
        assert "not the one on disk" in statement["reason"]
    with running(project, vite(port), port):
        project.test("npm", "test")
        assert "stop that server" in project.cli("challenge", expect=None).stderr


@pytest.mark.wide
def test_what_a_failed_attempt_ran_counts_for_nothing_beside_parallel_workers(project):
    flaky = """
        test("flaky", async ({ page }) => {
          await page.goto("/");
          if (test.info().retry) return;
          await page.getByText("ignore").click();
          await page.getByText("capped").waitFor();
          throw new Error("the first attempt");
        });
    """
    files = {SPEC: PLAYWRIGHT + TWO_A_DAY, "e2e/flaky.spec.js": PLAYWRIGHT + flaky}
    vite_app(project, REACT_APP | files, workers=2, retries=1)
    project.start()
    fix_with_more(project)
    project.test("npm", "test")
    assert unrun(project.status()) == UNRUN


REALMS = {
    "second": "location.href = '/second.html'",
    "frame": "document.body.innerHTML = '<iframe src=/frame.html></iframe>'",
    "remote": "document.body.innerHTML = `<iframe src=//localhost:${location.port}/remote.html></iframe>`",
    "popup": "open('/popup.html')",
    "worker": "new Worker('/src/worker.js', { type: 'module' })",
    "shared": "window.kept = new SharedWorker('/src/shared.js', { type: 'module' })",
    "service": "navigator.serviceWorker.register('/src/service.js', { type: 'module' })",
}


@pytest.mark.wide
def test_code_is_measured_in_every_kind_of_page_frame_and_worker(project):
    """Each realm tells the server that it has run, since not all of them can reach the page."""
    config = """
        const ran = new Set();
        const tell = (request, response) => response.end([...ran.add(request.url.slice(1))].join());
        export default { plugins: [{ configureServer: (server) => void server.middlewares.use("/ran", tell) }] };
    """
    strict = """<meta http-equiv="Content-Security-Policy" content="default-src 'self' ws:">"""
    pages = {f"{name}.html": strict + PAGE.format(f"/src/{name}.js") for name in list(REALMS)[:4]}
    tests = [
        f"""test("{name}", async ({{ page, request }}) => {{
          await page.goto("/");
          await page.evaluate(() => void ({start}));
          await expect.poll(async () => (await (await request.get("/ran/")).text()).split(",")).toContain("{name}");
        }});"""
        for name, start in REALMS.items()
    ]
    vite_app(project, {"vite.config.js": config, "index.html": "<p>", SPEC: "\n".join([PLAYWRIGHT, *tests]), **pages})
    project.start()
    project.write({f"src/{name}.js": f'fetch(self.absent ? "/never" : "/ran/{name}");\n' for name in REALMS})
    project.test("npm", "test")
    verdict = project.status()
    assert not_executed(verdict) == sorted((f"src/{name}.js", '"/never"') for name in REALMS)
    tests_of = {s["file"]: s["tests"] for s in verdict["changedStatements"] if s["text"].startswith('"/ran/')}
    assert tests_of == {f"src/{name}.js": [f'"{name}" ({SPEC})'] for name in REALMS}


@pytest.mark.wide
def test_the_columns_that_vite_moves_and_a_module_that_is_only_fetched_mislead_no_probe(project):
    lazy = """
        const mode = import.meta.env.PROD ? "built" : "served";
        import { version } from "react";
        const load = (x) => x ? import("react-dom").then((m) => m.a && 1) : import("./fee.js").then((m) => m.b || 2);
        document.title = (await load(!version)) + mode;
    """
    files = {
        "index.html": PAGE.format("/src/main.js") + '<link rel="modulepreload" href="/src/preloaded.js">',
        "vite.config.js": 'export default { optimizeDeps: { include: ["react", "react-dom"] } };\n',
        "src/main.js": 'import "./plain.js";\nimport "./typed.ts";\n',
        "src/fee.js": web_apps.FEE,
        SPEC: PLAYWRIGHT
        + 'test("t", async ({ page }) => { await page.goto("/"); await page.waitForFunction("document.title"); });',
    }
    vite_app(project, files)
    project.start()
    project.write({"src/plain.js": lazy, "src/typed.ts": lazy, "src/preloaded.js": 'import "./fee.js";\n'})
    project.test("npm", "test")
    texts = ['"built"', "(m) => m.a && 1", "1", 'import("react-dom").then((m) => m.a && 1)', "m.a && 1"]
    expected = [
        (file, text) for file in ("src/plain.js", "src/typed.ts") for text in texts if not text.startswith("(m)")
    ]
    found = [place for place in not_executed(project.status()) if not place[1].startswith("(m)")]
    assert found == sorted([*expected, ("src/preloaded.js", 'import "./fee.js";')])


@pytest.mark.wide
def test_coverage_routes_responses_and_errors_are_as_in_a_bare_run(project):
    observing = """
        import { readFileSync, writeFileSync } from "node:fs";
        test("observe", async ({ browser }) => {
          const har = test.info().outputPath("all.har");
          const context = await browser.newContext({ recordHar: { path: har, urlFilter: "**/src/*" } });
          const page = await context.newPage();
          const seen = { routed: [], errors: [] };
          page.on("pageerror", (error) => seen.errors.push(error.stack));
          await page.route("**/src/*", async (route) => {
            seen.routed.push(route.request().url());
            const isFetched = route.request().url().includes("bill");
            await (isFetched ? route.fulfill({ response: await route.fetch() }) : route.continue());
          });
          await page.coverage.startJSCoverage({ reportAnonymousScripts: true });
          const response = page.waitForResponse("**/src/fee.js");
          await page.goto("/");
          await page.getByText("late").click();
          await expect(page.locator("output")).toHaveText("6");
          seen.body = await (await response).text();
          seen.globals = await page.evaluate(() => Object.getOwnPropertyNames(window).sort());
          const failed = page.waitForEvent("pageerror");
          await page.evaluate(() => import("/src/fee.js").then(({ fail }) => void setTimeout(fail)));
          await failed;
          const covered = await page.coverage.stopJSCoverage();
          seen.scripts = covered.length;
          seen.coverage = covered.filter(({ url }) => url.includes("/src/")).map(({ scriptId, ...rest }) => rest);
          seen.coverage.sort((a, b) => a.url.localeCompare(b.url));
          await context.close();
          seen.har = JSON.parse(readFileSync(har)).log.entries.map((entry) => entry.response.content.text).sort();
          writeFileSync(process.env.SEEN, JSON.stringify(seen));
        });
    """
    port = vite_app(project, REACT_APP | {SPEC: PLAYWRIGHT + observing})
    project.start()
    fix_with_more(project)
    project.append("src/fee.js", "export const fail = (order) => (order || {}).note.trim();\n")
    bare, recorded = (project.root.parent / name for name in ("bare.json", "recorded.json"))
    # Each start of Vite may give its dependencies other addresses.
    with running(project, vite(port), port):
        project.run("npm", "test", env={"SEEN": str(bare)})
        project.test("npm", "test", env={"SEEN": str(recorded)})
    seen = json.loads(bare.read_text())
    assert len(seen["coverage"]) == len(seen["har"]) == len(seen["routed"]) == 3
    assert json.loads(recorded.read_text()) == seen
    assert unrun(project.status()) == UNRUN


@pytest.mark.wide
@pytest.mark.parametrize(("options", "reason"), [("", "has no source map"), ("--sourcemap", "minified")])
def test_a_production_build_is_not_measured(project, options, reason):
    port = vite_app(project, REACT_APP | {SPEC: PLAYWRIGHT + TWO_A_DAY})
    project.write(web_apps.playwright_config(port, f"vite build {options} && {vite(port, 'preview')}"))
    project.start()
    fix_with_more(project)
    project.test("npm", "test")
    statements = project.status()["changedStatements"]
    assert {(s["state"], reason in s["reason"]) for s in statements} == {("not_measured", True)}


@pytest.mark.wide
def test_code_that_reaches_the_page_out_of_sight_is_not_said_never_to_have_run(project):
    handing = """
        import { double } from "../src/double.js";
        test("hands over", async ({ page }) => {
          await page.goto("/");
          expect(await page.evaluate(double, 2)).toBe(4);
          await page.goto("about:blank");
        });
    """
    vite_app(project, {"index.html": PAGE.format("/src/closing.js"), SPEC: PLAYWRIGHT + handing})
    project.start()
    project.write({"src/double.js": "export function double(n) {\n  return n * 2;\n}\n"})
    project.write({"src/closing.js": 'addEventListener("pagehide", () => {\n  localStorage.clear();\n});\n'})
    project.test("npm", "test")
    states = {s["text"]: s["state"] for s in project.status()["changedStatements"]}
    assert states["return n * 2;"] == "not_measured"
    assert "not_executed" not in states.values()


@pytest.mark.wide
def test_a_script_is_measured_behind_a_service_worker_and_left_alone_if_the_page_names_its_hash(project):
    pinned = 'window.title = window.absent ? "never" : "pinned";\n'
    digest = b64encode(sha384(pinned.encode()).digest()).decode()
    relaying = """
        test("relays", async ({ page }) => {
          await page.goto("/");
          expect(await page.evaluate(() => window.title)).toBe("pinned");
          await page.evaluate(() => navigator.serviceWorker.register("/relay.js"));
          await page.evaluate(() => navigator.serviceWorker.ready);
          await page.reload();
          const response = page.waitForResponse("**/fee.js");
          expect(await page.evaluate(async () => (await import("/src/fee.js")).lateFee(3))).toBe(6);
          expect((await response).fromServiceWorker()).toBe(true);
        });
    """
    files = {
        "index.html": f'<script src="/pinned.js" integrity="sha384-{digest}"></script>',
        "public/relay.js": 'addEventListener("fetch", (event) => event.respondWith(fetch(event.request)));\n',
        "src/fee.js": web_apps.FEE,
        SPEC: PLAYWRIGHT + relaying,
    }
    vite_app(project, files)
    project.start()
    project.write({"public/pinned.js": pinned}).edit("src/fee.js", "return days * 1;", CAPPED)
    project.test("npm", "test")
    statements = project.status()["changedStatements"]
    assert [s["text"] for s in statements if s["state"] == "not_executed"] == ["return 20;"]
    assert {(s["file"], "integrity" in s["reason"]) for s in statements if s["state"] == "not_measured"} == {
        ("public/pinned.js", True)
    }


@pytest.mark.wide
def test_a_browser_that_playwright_connects_to_is_out_of_sight(project):
    vite_app(project, REACT_APP | {SPEC: PLAYWRIGHT + TWO_A_DAY})
    browser_port = web_apps.free_port()
    options = json.dumps(web_apps.LAUNCH | {"host": "127.0.0.1", "port": browser_port, "wsPath": "browser"})
    project.write({"browser.js": f'import {{ chromium }} from "@playwright/test";\nchromium.launchServer({options});'})
    project.start()
    fix_with_more(project)
    with running(project, "node browser.js", browser_port):
        project.test("npm", "test", env={"PW_TEST_CONNECT_WS_ENDPOINT": f"ws://127.0.0.1:{browser_port}/browser"})
    statements = project.status()["changedStatements"]
    assert {(s["state"], "connected to" in s["reason"]) for s in statements} == {("not_measured", True)}


@pytest.mark.wide
def test_scripts_that_only_a_later_page_loads_are_told_apart(project):
    later = {
        "later.html": PAGE.format("/src/later.ts"),
        "src/later.ts": 'import { half } from "./[odd] name.ts";\nimport "./late.ts";\ndocument.title = `${half(4)}`\n',
        "src/[odd] name.ts": "export const half = (whole: number) => whole / 1;\n",
        "src/late.ts": "console.log(1);\n",
    }
    visit = """
test("later", async ({ page }) => { await page.goto("/later.html"); await expect(page).toHaveTitle("2"); });
"""
    vite_app(project, REACT_APP | later | {SPEC: PLAYWRIGHT + TWO_A_DAY + visit})
    project.start()
    project.edit("src/fee.js", "days * 1", "days * 2")
    project.edit("src/[odd] name.ts", "whole / 1", "(whole ? whole / 2 : 0)")
    project.test("sh", "-c", "echo 'console.log(2);' > src/late.ts && sleep 1 && npm test")
    statements = project.status()["changedStatements"]
    unproven = [(own["text"], own["state"]) for own in statements if own["state"] != "executed"]
    assert unproven == [("0", "not_executed"), ("console.log(2);", "not_measured")]
    project.test("npm", "test")
    assert not_executed(project.status()) == [("src/[odd] name.ts", "0")]


@pytest.mark.wide
def test_the_stop_gate_sees_a_test_in_the_agent_s_shell(project):
    vite_app(project, REACT_APP | {SPEC: PLAYWRIGHT + TWO_A_DAY})
    project.cli("claude", "install")
    agent = Agent(project).begin()
    agent.run("npm test", expect=1)
    agent.edit("src/fee.js", "return days * 1;", CAPPED)
    agent.run("npm test")
    assert "src/fee.js:3" in agent.blocked(TRUE_PROOF)
    agent.edit("src/fee.js", CAPPED, "return days * 2;")
    agent.run("npm test")
    agent.allowed()


@pytest.mark.wide
def test_verify_tries_the_old_code_and_mutants_in_a_copy(project):
    vite_app(project, REACT_APP)
    project.commit_all()
    project.git("branch", "base")
    project.write({SPEC: PLAYWRIGHT + TWO_A_DAY}).edit("src/fee.js", "days * 1", "days * 2")
    project.commit_all()
    report = json.loads(
        project.cli("verify", "--base", "base", "--mutate", "--format", "json", "--", "npm", "test").stdout
    )
    assert report["verdict"]["proven"]
