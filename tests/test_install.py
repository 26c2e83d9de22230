import shutil
import signal
import subprocess
import sys
import zipfile
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect

from support.browser import chromium, served
from support.project import REPOSITORY
from support.wheels import built_wheel


def test_the_wheel_alone_runs_the_demo(project, tmp_path):
    installed = tmp_path / "site packages"
    with zipfile.ZipFile(built_wheel(tmp_path)) as wheel:
        wheel.extractall(installed)
    project.env["PYTHONPATH"] = str(installed)
    packages = "proof_replay, proof_replay_hook, proof_replay_recorder, proof_replay_server, proof_replay_stubs"
    where = project.run(sys.executable, "-c", f"import {packages}\nfor p in ({packages}): print(p.__file__)").stdout
    assert all(line.startswith(str(installed)) for line in where.splitlines())
    assert "\nPROVEN" in project.cli("demo", "--no-serve", "--root", str(project.root)).stdout
    assert (installed / "proof_replay/proto/proof_replay/v1/proof.proto").is_file()
    with served(project, "--no-auth") as address, urlopen(address) as page:
        assert b'id="root"' in page.read()


@pytest.mark.wide
@pytest.mark.parametrize(("source", "minor"), [("wheel", 11), ("git", 11), ("wheel", 12), ("wheel", 13)])
def test_a_clean_environment_installs_it_and_serves_the_demo(project, tmp_path, source, minor):
    python = shutil.which(f"python3.{minor}", path=REPOSITORY / ".tools" / f"python3.{minor}" / "bin")
    assert python, "`make matrix` installs it"
    wanted = f"git+{REPOSITORY.as_uri()}" if source == "git" else built_wheel(tmp_path)
    subprocess.run([python, "-m", "venv", tmp_path / "venv"], check=True)
    subprocess.run([tmp_path / "venv/bin/pip", "install", "--quiet", wanted], check=True, cwd=tmp_path)
    command = [tmp_path / "venv/bin/proof-replay", "demo", "--port", "0"]
    with subprocess.Popen(command, cwd=project.root, env=project.env, stdout=subprocess.PIPE, text=True) as demo:
        try:
            address = next(line for line in demo.stdout if line.startswith("http://")).strip()
            with chromium() as browser:
                page = browser.new_page()
                page.goto(address)
                expect(page.get_by_label("Verdict")).to_have_text("\u2713 PROVEN")
                page.get_by_role("link", name="Mental model").click()
                expect(page.locator(".box").first).to_be_visible()
        finally:
            demo.send_signal(signal.SIGINT)
