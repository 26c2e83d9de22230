import subprocess
import sys
import zipfile
from urllib.request import urlopen

from support.browser import served
from support.project import REPOSITORY


def test_the_wheel_alone_runs_the_demo(project, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=REPOSITORY, check=True
    )
    installed = tmp_path / "site packages"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(installed)
    project.env["PYTHONPATH"] = str(installed)
    packages = "proof_replay, proof_replay_hook, proof_replay_recorder, proof_replay_server, proof_replay_stubs"
    where = project.run(sys.executable, "-c", f"import {packages}\nfor p in ({packages}): print(p.__file__)").stdout
    assert all(line.startswith(str(installed)) for line in where.splitlines())
    assert "\nPROVEN" in project.cli("demo", "--no-serve", "--root", str(project.root)).stdout
    assert (installed / "proof_replay/proto/proof_replay/v1/proof.proto").is_file()
    with served(project, "--no-auth") as address, urlopen(address) as page:
        assert b'id="root"' in page.read()
