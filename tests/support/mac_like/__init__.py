"""A pytest plugin: under PROOF_REPLAY_TESTS_MAC_LIKE, projects get those conditions of a Mac that Linux can imitate.

The root's name is decomposed Unicode. Users and agents reach it, and the temporary folder, through links. Each Python
loads the sitecustomize.py beside this file, which takes away vfork and inotify.
"""

import os
import unicodedata
from pathlib import Path

from proof_replay.platforms import start_grpc_without_fork_handlers

IS_ON = bool(os.environ.get("PROOF_REPLAY_TESTS_MAC_LIKE"))
# For PYTHONPATH.
FOLDER = str(Path(__file__).parent)


def pytest_configure():
    if IS_ON:
        os.environ["PYTHONPATH"] = FOLDER
        # The Python API does this on a Mac, and the tests call it from this process.
        start_grpc_without_fork_handlers()


def folder_name(name):
    """Tests that name a folder themselves may rely on that name."""
    top, slash, rest = name.partition("/")
    return unicodedata.normalize("NFD", "Projét") + slash + rest if IS_ON and top == "project" else name


def link_to(folder):
    link = folder.with_name(f"{folder.name.upper()}-link")
    if not link.is_symlink():
        link.symlink_to(folder)
    return link
