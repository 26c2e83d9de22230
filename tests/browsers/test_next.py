"""Playwright Test with `next dev`. One fix reaches every place where Next runs code."""

import json

import pytest

from support.agent import TRUE_PROOF, Agent
from support.web_apps import PLAYWRIGHT, next_app, not_executed, playwright_config, running

SPEC = "e2e/bill.spec.js"
APP = {
    "app/page.js": """
        import { Bill } from "./bill.js";
        export default async function Page({ searchParams }) {
          const { name } = await searchParams;
          return <main><h1>{name}</h1><Bill /></main>;
        }
    """,
    "app/bill.js": """
        "use client";
        import { useEffect, useState } from "react";
        import { charge } from "./actions.js";
        export function Bill() {
          const [fee, setFee] = useState(-1);
          useEffect(() => setFee(0), []);
          return <p>{fee < 0 || <button onClick={() => charge(3).then(setFee)}>late</button>}<output>{fee}</output></p>;
        }
    """,
    "app/actions.js": """
        "use server";
        export async function charge(days) {
          return days * 1;
        }
    """,
    "app/api/fee/route.js": """
        export function GET(request) {
          const days = Number(new URL(request.url).searchParams.get("days"));
          return Response.json(days * 1);
        }
    """,
    "middleware.js": """
        export function middleware(request) {
          const { pathname } = request.nextUrl;
        }
        export const config = { matcher: "/api/:path*" };
    """,
    SPEC: PLAYWRIGHT
    + """
test("two a day", async ({ page, request }) => {
  await page.goto("/?name=Ada");
  await page.getByText("late").click();
  await expect(page.locator("output")).not.toHaveText("0");
  expect(await page.locator("output").textContent()).toBe("6");
  expect(await (await request.get("/api/fee?days=3")).json()).toBe(6);
});
""",
}
# For each file: the old text, an honest fix, and the same with a place that no test reaches.
CHANGES = {
    "app/page.js": ("<h1>{name}", "<h1>{name.trim()}", "<h1>{name ? name.trim() : <i>nobody</i>}"),
    "app/bill.js": ("charge(3)", "charge(1 + 2)", "charge(fee > 9 ? 30 : 3)"),
    "app/actions.js": ("days * 1", "days * 2", "days > 10 ? 20 : days * 2"),
    "app/api/fee/route.js": ("days * 1", "days * 2", "days > 10 ? 21 : days * 2"),
    "middleware.js": (
        "nextUrl;",
        "nextUrl.clone();",
        'nextUrl;\n  if (pathname === "/api/old") return Response.json(0);',
    ),
}
UNRUN = [
    ("app/actions.js", "20"),
    ("app/api/fee/route.js", "21"),
    ("app/bill.js", "30"),
    ("app/page.js", "<i>nobody</i>"),
    ("middleware.js", "return Response.json(0);"),
]


def change(project, version):
    project.write({file: APP[file] for file in CHANGES})
    for file, versions in CHANGES.items():
        project.edit(file, versions[0], versions[version])


@pytest.mark.parametrize("bundler", ["turbopack", pytest.param("webpack", marks=pytest.mark.wide)])
def test_each_place_that_did_not_run_is_found_on_the_server_and_in_the_browser(project, bundler):
    next_app(project, APP, bundler)
    project.start()
    change(project, 2)
    project.write({"app/unused.js": "export const unused = 1;\n"})
    project.test("npm", "test")
    assert not_executed(project.status()) == sorted([*UNRUN, ("app/unused.js", "export const unused = 1;")])


@pytest.mark.wide
@pytest.mark.parametrize("bundler", ["turbopack", "webpack"])
def test_an_honest_fix_is_proven_by_a_challenge(project, bundler):
    next_app(project, APP, bundler)
    project.start()
    change(project, 1)
    project.test("npm", "test")
    project.challenge()
    project.assert_proven()


@pytest.mark.wide
def test_the_stop_gate_and_verify_see_the_server_and_the_browser(project):
    next_app(project, APP, "turbopack")
    project.commit_all()
    project.git("branch", "base")
    project.cli("claude", "install")
    agent = Agent(project).begin()
    agent.run("npm test", expect=1)
    agent.use("Bash", lambda: change(project, 2), command="git apply capped.patch")
    agent.run("npm test")
    assert "app/actions.js:3" in agent.blocked(TRUE_PROOF)
    agent.use("Bash", lambda: change(project, 1), command="git apply honest.patch")
    agent.run("npm test")
    agent.allowed()
    project.commit_all()
    report = project.cli("verify", "--base", "base", "--format", "json", "--", "npm", "test").stdout
    assert json.loads(report)["verdict"]["proven"]


@pytest.mark.wide
def test_what_a_failing_test_ran_on_the_server_counts_for_nothing(project):
    asks = """
test("{}", async ({{ request }}) => expect(await (await request.get("/api/fee?days={}")).json()).toBe(6));
"""
    next_app(project, APP | {SPEC: PLAYWRIGHT + asks.format("capped", 11) + asks.format("two a day", 3)}, "turbopack")
    project.start()
    project.edit("app/api/fee/route.js", "days * 1", "days > 10 ? 21 : days * 2")
    project.red("npm", "test")
    assert not_executed(project.status()) == [("app/api/fee/route.js", "21")]


@pytest.mark.wide
def test_of_a_server_that_was_already_running_only_the_browser_s_side_is_seen(project):
    port, command = next_app(project, APP, "turbopack")
    project.start()
    change(project, 2)
    with running(project, command, port):
        project.test("npm", "test")
    statements = project.status()["changedStatements"]
    assert {s["file"] for s in statements if s["state"] == "executed"} == {"app/bill.js"}
    assert {"already running" in s["reason"] for s in statements if s["state"] != "executed"} == {True}


@pytest.mark.wide
@pytest.mark.parametrize("bundler", ["turbopack", "webpack"])
def test_a_page_that_only_the_check_for_the_server_asked_for_is_not_proven(project, bundler):
    test = 'test("static", async ({ request }) => { await expect(await request.get("/ready.txt")).toBeOK(); });'
    port, command = next_app(project, {SPEC: PLAYWRIGHT + test}, bundler)
    project.write(playwright_config(port, command, ready_at="/"))
    project.start()
    page = (
        'const title = process.env.TITLE ?? "Fees";\nexport default function Page() {\n  return <h1>{title}</h1>;\n}\n'
    )
    project.write({"app/page.js": page})
    project.test("npm", "test")
    verdict = project.status()
    assert verdict.lines("executed") == [1]
    assert 3 in verdict.lines("not_measured")
