"""The wheel of the files as they are."""

import shutil
import subprocess
import sys

from support.project import REPOSITORY


def built_wheel(folder):
    # From a copy, since a build writes the dashboard anew while other tests serve it.
    copy = folder / "checkout"
    listed = subprocess.check_output(["git", "ls-files", "-coz", "--exclude-standard", ":!tests"], cwd=REPOSITORY)
    for name in filter(None, listed.decode().split("\0")):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / name, copy / name)
    (copy / "node_modules").symlink_to(REPOSITORY / "node_modules")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=copy, check=True)
    return next(folder.glob("*.whl"))
