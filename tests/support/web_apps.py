"""Small apps that are tested in Chromium, with the real Playwright, Vite, Next and Vitest."""

import json
import os
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager

from support.project import TOOLCHAINS
from support.waiting import eventually

PACKAGES = TOOLCHAINS / "browser" / "node_modules"
# A machine that runs other tests meanwhile is slow.
PATIENCE_MS = 120_000
LAUNCH = {
    "executablePath": shutil.which("chromium"),
    "args": ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
}
# It puts a socket in TMPDIR, and the path of that has a limit.
FOR_CHROMIUM = {"TMPDIR": "/tmp"}
IGNORED = "node_modules\n.next\n.nuxt\n.svelte-kit\ndist\ntest-results\nnext-env.d.ts\n.vitest*\n__screenshots__\n"
PLAYWRIGHT = 'import { test, expect } from "@playwright/test";\n'
REACT = 'import react from "@vitejs/plugin-react";\nexport default { plugins: [react()] };\n'
PAGE = '<!doctype html><link rel="icon" href="data:,"><div id="root"></div><script type="module" src="{}"></script>\n'
FEE = """
    export function lateFee(days) {
      return days * 1;
    }
"""
BILL = """
    import { useState } from "react";
    import { lateFee } from "./fee.js";

    export function Bill() {
      const [days, setDays] = useState(0);
      return (
        <div>
          <button onClick={() => setDays(3)}>late</button>
          <output>{lateFee(days)}</output>
        </div>
      );
    }
"""
REACT_APP = {
    "vite.config.js": REACT,
    "index.html": PAGE.format("/src/main.jsx"),
    "src/main.jsx": """
        import { createRoot } from "react-dom/client";
        import { Bill } from "./bill.jsx";
        createRoot(document.getElementById("root")).render(<Bill />);
    """,
    "src/bill.jsx": BILL,
    "src/fee.js": FEE,
}
TWO_A_DAY = """
test("two a day", async ({ page }) => {
  await page.goto("/");
  await page.getByText("late").click();
  await expect(page.locator("output")).not.toHaveText("0");
  expect(await page.locator("output").textContent()).toBe("6");
});
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def vite(port, command=""):
    # Vite takes the killed server of the run before for alive until it is reaped, which is slow in some containers.
    return f"vite {command} --bypass-lock --host 127.0.0.1 --port {port} --strictPort"


def install(project, test_command, toolchain="browser"):
    project.use_toolchain(toolchain).patience_seconds = 900
    project.env |= FOR_CHROMIUM
    if toolchain != "browser":
        (project.root / "node_modules" / "@playwright").symlink_to(PACKAGES / "@playwright")
        project.env["PATH"] += f"{os.pathsep}{PACKAGES / '.bin'}"
    manifest = {"name": "shop", "type": "module", "scripts": {"test": test_command}}
    return project.write({".gitignore": IGNORED, "package.json": manifest})


def playwright_config(port, command, ready_at="/", **more):
    url = f"http://127.0.0.1:{port}"
    server = {"command": command, "url": url + ready_at, "reuseExistingServer": True, "timeout": PATIENCE_MS}
    config = {
        "testDir": "e2e",
        "reporter": "line",
        "workers": 1,
        "timeout": PATIENCE_MS,
        "expect": {"timeout": PATIENCE_MS // 2},
        "use": {"baseURL": url, "launchOptions": LAUNCH},
        "webServer": server,
    }
    return {"playwright.config.js": f"export default {json.dumps(config | more)};\n"}


def vite_app(project, files, toolchain="browser", **config):
    """Returns the port of its dev server."""
    port = free_port()
    install(project, "playwright test", toolchain).write(files | playwright_config(port, vite(port), **config))
    return port


def install_whole(project, packages):
    modules = project.root / "node_modules"
    shutil.copytree(packages, modules, symlinks=True, copy_function=_link_or_copy)
    project.add_to_path(modules / ".bin")
    project.env |= FOR_CHROMIUM | {"NEXT_TELEMETRY_DISABLED": "1", "NUXT_TELEMETRY_DISABLED": "1"}
    project.patience_seconds = 900


def next_app(project, files, bundler):
    # Turbopack follows no link out of the project.
    install_whole(project, PACKAGES)
    port = free_port()
    command = f"next dev --{bundler} --hostname 127.0.0.1 --port {port}"
    own = {
        ".gitignore": IGNORED,
        "package.json": {"name": "shop", "type": "module", "scripts": {"test": "playwright test"}},
        # Next would ask a registry for advisories, and write instructions for agents into the project.
        "next.config.js": "export default { agentRules: false, experimental: { agentUpgrade: false } };\n",
        "public/ready.txt": "",
        "app/layout.js": "export default ({ children }) => <html><body>{children}</body></html>;\n",
    }
    project.write(own | files | playwright_config(port, command, "/ready.txt"))
    return port, command


def vitest_app(project, files, **options):
    browser = {"enabled": True, "headless": True, "screenshotFailures": False, "connectTimeout": PATIENCE_MS}
    browser |= {"instances": [{"browser": "chromium"}], "api": {"host": "127.0.0.1", "port": free_port()}}
    config = f"""
        import react from "@vitejs/plugin-react";
        import {{ playwright }} from "@vitest/browser-playwright";
        const browser = {{ ...{json.dumps(browser)}, provider: playwright({json.dumps({"launchOptions": LAUNCH})}) }};
        export default {{
          plugins: [react()],
          optimizeDeps: {{ include: ["react", "react-dom", "react-dom/client", "react/jsx-dev-runtime"] }},
          test: {{ browser, ...{json.dumps({"testTimeout": PATIENCE_MS} | options)} }},
        }};
    """
    install(project, "vitest run").write({"vitest.config.js": config} | files)


@contextmanager
def running(project, command, port):
    """A server that no recorder is in."""
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    server = subprocess.Popen(command.split(), cwd=project.root, env=project.env, start_new_session=True, **quiet)
    try:
        eventually(lambda: _is_listening(port), PATIENCE_MS / 1000)
        yield
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def not_executed(verdict):
    """The text of each changed statement that did not run, by file. None may be unmeasured."""
    statements = verdict["changedStatements"]
    assert [s for s in statements if s["state"] == "not_measured"] == []
    return sorted((s["file"], s["text"]) for s in statements if s["state"] == "not_executed")


def _is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def _link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
