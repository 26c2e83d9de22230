"""`challenge --measure` sees what the recorder cannot: production builds, and runtimes other than Node."""

import json
import shutil

import pytest

from support import components, web_apps
from support.web_apps import FOR_CHROMIUM, free_port

EXECUTED = "changed-node-executed"
FEE = "src/fee.ts"
CAP = "if (days > 10) {\n    return 20;\n  }\n  return days * 2;"
FEE_FILE = {FEE: "export function fee(days: number): number {\n  return days * 1;\n}\n"}
FORM = """
    "use client";
    import { useState } from "react";
    import { fee } from "../src/fee";

    export default function Form() {
      const [days, setDays] = useState(0);
      return (
        <main>
          <button onClick={() => setDays(days + 3)}>Later</button>
          <output>{fee(days)}</output>
        </main>
      );
    }
"""
SPEC = """
    import { expect, test } from "@playwright/test";

    test("charges two a day", async ({ page }) => {
      await page.goto("/", { waitUntil: "networkidle" });
      await page.getByText("Later").click();
      await expect(page.locator("output")).not.toHaveText("0");
      expect(await page.locator("output").textContent()).toBe("6");
    });
"""
VITE = {
    "index.html": '<head></head><div id="root"></div><script type="module" src="/app/main.tsx"></script>',
    "app/main.tsx": """
        import { createRoot } from "react-dom/client";
        import Form from "./page";

        createRoot(document.getElementById("root")!).render(<Form />);
    """,
    "vite.config.js": 'import react from "@vitejs/plugin-react";\nexport default { plugins: [react()] };\n',
}
NEXT = {
    "app/layout.jsx": "export default ({ children }) => <html><body>{children}</body></html>;\n",
    "next.config.js": "export default { agentRules: false, experimental: { agentUpgrade: false } };\n",
}

# The parts that the first test leaves out are on the same lines in both.
COMPONENTS = {
    "vue": {
        "src/main.js": """
            import { createApp } from "vue";
            import Bill from "./Bill.vue";
            createApp(Bill).mount("#root");
        """,
        "src/Title.vue": '<template><h1 class="wide" style="margin: 0">Fees</h1></template>',
        "src/Box.vue": """
            <script setup>defineProps({ open: Boolean });</script>
            <template><p v-if="open">[<slot> nothing </slot>]</p></template>
        """,
        "src/Bill.vue": """
            <script setup>
            import { ref } from "vue";
            import Box from "./Box.vue"; import Title from "./Title.vue";
            const days = ref(0);
            </script><template>
            <b v-if="days > 10">capped</b>
            <b v-else>daily</b>
            <i v-for="_ in days > 10 ? 1 : 0">!</i>
            <button @click="days = 3">late</button>
            <button @click="days = 30">ignore</button>
            <Box open> &times; </Box> <Box open><Title /></Box> <Box open />
            <Box :open="days > 10"><u>Pay</u> now</Box>
            <output>{{ days * 2 }}</output>
            </template>
        """,
    },
    "svelte": {
        "src/main.js": """
            import { mount } from "svelte";
            import Bill from "./Bill.svelte";
            mount(Bill, { target: document.getElementById("root") });
        """,
        "src/Title.svelte": '<h1 class="wide" style="margin: 0">Fees</h1>',
        "src/Box.svelte": """
            <script>export let open;</script>
            {#if open}<p>[<slot> nothing </slot>]</p>{/if}
        """,
        "src/Bill.svelte": """
            <script>
            import Box from "./Box.svelte"; import Title from "./Title.svelte";
            class Fee { rate = $state(2); } const fee = new Fee();
            let { days = $bindable(0) } = $props();
            </script>
            {#if days > 10}<b>capped</b>
            {:else}<b>daily</b>{/if}
            {#each days > 10 ? [1] : [] as _}<i>!</i>{/each}
            <button onclick={() => (days = 3)}>late</button>
            <button onclick={() => (days = 30)}>ignore</button>
            <Box open> &times; </Box> <Box open><Title /></Box> <Box open />
            <Box open={days > 10}><u>Pay</u> now</Box>
            <output>{days * fee.rate}</output>
        """,
    },
}
KEEPS_THE_PAGE = """
import { appendFileSync } from "node:fs";
test("two a day", async ({ page }) => {
  await page.goto("/");
  expect(await page.locator("button").count()).toBe(2);
  await page.getByText("late").click();
  await expect(page.locator("output")).toHaveText("6");
  appendFileSync(process.env.PAGES, (await page.innerHTML("#root")).replaceAll("<!---->", "") + "\\0");
});
"""


def web_app(project, files, serve, page="app/page.tsx"):
    port = free_port()
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    config = {
        "timeout": 120_000,
        "expect": {"timeout": 60_000},
        "use": {"launchOptions": {"executablePath": shutil.which("chromium"), "args": flags}},
        "webServer": {"command": f"{serve} --port {port}", "port": port, "timeout": 170_000},
    }
    project.use_toolchain("browser").env |= FOR_CHROMIUM | {"NEXT_TELEMETRY_DISABLED": "1"}
    return project.write(
        {
            "package.json": {"type": "module", "scripts": {"test": "playwright test"}},
            ".gitignore": "node_modules\ndist\n.next\ntest-results\nnext-env.d.ts\n",
            "playwright.config.js": f"export default {json.dumps(config)};\n",
            page: FORM,
            **files,
        }
    )


def vite_app(project):
    return web_app(project, VITE | FEE_FILE, "vite build && vite preview --bypass-lock")


def test_a_minified_build_is_measured_exactly(project):
    vite_app(project).start()
    project.write({"tests/fee.spec.js": SPEC}).edit(FEE, "return days * 1;", CAP)
    project.edit("app/page.tsx", "</main>", "{days > 9 && <p>Late</p>}\n<i onClick={() => setDays(0)} />\n</main>")
    project.test("npm", "test")
    before = project.status()
    assert not before.lines("executed")

    found = project.challenge("--measure", expect=2)
    assert found["detects"]
    assert [place.split(":")[:2] for place in found["measurement"]["unrun"]] == [
        ["app/page.tsx", "11"],
        ["app/page.tsx", "12"],
        [FEE, "3"],
    ]
    verdict = project.assert_blocked(EXECUTED, f"{FEE}:3 never ran")
    ran = [own for own in verdict["changedStatements"] if own["state"] == "executed"]
    assert [(own["file"], own["line"]) for own in ran] == [("app/page.tsx", 7), (FEE, 2), (FEE, 5)]
    assert all("charges two a day" in own["tests"][0] for own in ran)


@pytest.mark.wide
@pytest.mark.parametrize("build", ["vite", "next"])
def test_verify_measures_an_honest_fix_by_itself(project, build):
    source = FEE if build == "vite" else "src/fee.js"
    if build == "vite":
        vite_app(project)
    else:
        plain = {source: FEE_FILE[FEE].replace(": number", "")}
        web_app(project, NEXT | plain, "next build --webpack && next start", "app/page.jsx")
    project.commit_all()
    project.write({"tests/fee.spec.js": SPEC}).edit(source, "days * 1", "days * 2")
    done = project.spawn("verify", "--base", "HEAD", "--", "npm", "test")
    report, errors = done.communicate(timeout=900)
    assert done.returncode == 0, report + errors
    assert "with probes in the source" in errors


@pytest.mark.wide
@pytest.mark.parametrize("dialect", COMPONENTS)
def test_the_templates_of_a_production_build(project, tmp_path, dialect):
    port, spec, pages = free_port(), "e2e/bill.spec.js", tmp_path / "pages"
    web_apps.install(project, "playwright test", "components").env["PAGES"] = str(pages)
    project.write(
        web_apps.playwright_config(port, f"vite build && {web_apps.vite(port, 'preview')}")
        | {
            "index.html": web_apps.PAGE.format("/src/main.js"),
            "src/main.js": COMPONENTS[dialect]["src/main.js"],
            f"src/Bill.{dialect}": "<template><p>Soon</p></template>",
            "vite.config.js": components.PLUGINS[dialect] + "\nexport default { plugins: [plugin(options)] };\n",
        }
    ).start()
    project.write(COMPONENTS[dialect] | {spec: web_apps.PLAYWRIGHT + KEEPS_THE_PAGE}).test("npm", "test")
    project.challenge("--measure", expect=2)
    verdict = project.assert_blocked(EXECUTED, f"src/Bill.{dialect}:6")
    assert verdict.lines("not_measured") == []
    unrun = [(own["line"], own["kind"]) for own in verdict["changedStatements"] if own["state"] == "not_executed"]
    handler = "handler" if dialect == "vue" else "arrow-body"
    assert sorted(unrun) == [(6, "branch"), (8, "arm"), (8, "branch"), (10, handler), (12, "branch")]
    plain, probed, *_ = pages.read_text().split("\0")
    assert probed == plain

    ignore = 'await page.getByText("ignore").click();\nawait expect(page.getByText("Pay")).toBeVisible();\n'
    project.edit(spec, "appendFileSync(process", f"{ignore}appendFileSync(process")
    project.test("npm", "test")
    project.challenge("--measure")
    project.assert_proven()


@pytest.mark.wide
def test_a_failing_tests_hits_count_for_nothing(project):
    clicks = 'for (const _ of [1, 2, 3, 4]) await page.getByText("Later").click();'
    failing = f'test("fails", async ({{ page }}) => {{ await page.goto("/"); {clicks} expect(1).toBe(2); }});'
    vite_app(project).write({"tests/fee.spec.js": SPEC + failing}).start()
    project.edit(FEE, "return days * 1;", CAP)
    project.red("npm", "test")
    project.challenge("--measure", "--", "npm", "test", expect=2)
    verdict = project.status()
    assert verdict.lines("executed") == [2, 5]


@pytest.mark.wide
def test_a_channel_that_a_page_may_not_use_measures_nothing(project):
    policy = """<meta http-equiv="Content-Security-Policy" content="connect-src 'self'">"""
    vite_app(project).edit("index.html", "<head>", f"<head>{policy}")
    project.start()
    project.write({"tests/fee.spec.js": SPEC}).edit(FEE, "return days * 1;", CAP)
    project.test("npm", "test")
    assert "Content-Security-Policy" in project.challenge("--measure", expect=2)["measurement"]["reason"]
    assert project.status().lines("not_measured") == [2, 3, 5]


@pytest.mark.parametrize("first_line", ["", "\ufeff#!/usr/bin/env bun\r\n// Gebühr 🧾\r\n"])
def test_a_runtime_that_is_not_v8(project, first_line):
    project.use_runtimes()
    check = 'import { fee } from "./src/fee.ts";\nif (fee(3) !== 6) throw new Error("wrong fee");\n'
    project.write({FEE: (first_line + FEE_FILE[FEE]).encode(), "check.test.ts": check}).start()
    project.edit(FEE, "days * 1", "days * 2")
    project.test("bun", "run", "check.test.ts", env={"PROOF_REPLAY_PROBES": "0"})
    assert "proof-replay challenge --measure" in next(
        own["nextStep"] for own in project.status()["checks"] if own["id"] == EXECUTED
    )

    assert project.challenge("--measure")["measurement"] == {"ran": 1, "unrun": [], "unmeasured": [], "reason": ""}
    assert project.status()["proven"]

    project.edit(FEE, "days * 2", "2 * days")
    project.test("bun", "run", "check.test.ts", env={"PROOF_REPLAY_PROBES": "0"})
    project.assert_blocked(EXECUTED, "could not be measured")


@pytest.mark.wide
def test_a_file_that_only_an_unknown_program_loads(project, tmp_path):
    project.use_runtimes()
    engine = tmp_path / "engine"
    engine.symlink_to(shutil.which("bun", path=project.env["PATH"]))
    arguments = ["--eval", f'console.log(require("./{FEE}").fee(3))']
    test = f"""
        const printed = () => require("node:child_process").execFileSync("{engine}", {arguments}, {{ env: {{}} }});
        require("node:test")("charges two a day", () => require("node:assert").equal(Number(printed()), 6));
    """
    project.write(FEE_FILE | {"fee.test.cjs": test}).start()
    project.edit(FEE, "return days * 1;", CAP)
    project.test("node", "--test")
    project.challenge("--measure", expect=2)
    verdict = project.status()
    assert (verdict.lines("executed"), verdict.lines("not_executed")) == ([2, 5], [3])
    assert not any(own["reason"] for own in verdict["changedStatements"])
