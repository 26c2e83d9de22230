"""Use case: open a run whose baseline and policy are those of a merge base."""

import tempfile
from pathlib import Path

from msgspec.structs import replace

from proof_replay_server.app.runs.base_files import files_at_base, unreadable_base
from proof_replay_server.app.runs.start_run import opening_event, tree_under_new_rules
from proof_replay_server.app.state.files import WorkspaceFiles
from proof_replay_server.app.state.ledger import Ledger
from proof_replay_server.model.config import Config
from proof_replay_server.model.errors import BadInput
from proof_replay_server.model.purpose import Purpose
from proof_replay_server.model.trees import apply_delta
from proof_replay_server.workspace import git
from proof_replay_server.workspace.config_file import read_config
from proof_replay_server.workspace.state import CONFIG_PATH, STATE_FOLDER

_SUBMODULE = "160000"
_DOCUMENTS = (".md", ".rst", ".adoc")
_SHARED = (CONFIG_PATH, f"{STATE_FOLDER}/.gitignore")


def start_from_base(
    ledger: Ledger,
    workspace: WorkspaceFiles,
    prompt: str,
    ref: str,
    *,
    needs_reproduction: bool,
    finds_kind: bool = False,
) -> tuple[str, list[str]]:
    """The run's id, and any warnings."""
    root = workspace.root
    commit = git.merge_base(root, ref)
    if not commit:
        raise BadInput(_why_no_base(root, ref))
    if git.is_partial(root) and git.lacks_folders(root, commit):
        raise unreadable_base(root, commit)
    base, head = git.files_of(root, commit), git.files_of(root, "HEAD")
    if planted := [path for path in head if path.startswith(f"{STATE_FOLDER}/") and path not in _SHARED]:
        raise BadInput(f"git tracks {planted[0]}, which is private state: remove it from the repository")
    config, warnings = _config_at(root, commit, base)
    if finds_kind:
        # The kind of change says whether these two apply.
        policy = replace(config.proof_policy, require_reproduction=True, require_change=True)
        config = replace(config, proof_policy=policy)
    elif not needs_reproduction:
        config = replace(config, proof_policy=replace(config.proof_policy, require_reproduction=False))
    rules_blob, now = tree_under_new_rules(ledger, workspace, config)
    # Only what git finds changed is read from it, so that its conversions make no other file differ.
    differing = {path for path in base.keys() | head.keys() if base.get(path) != head.get(path)} | git.uncommitted(root)
    is_ignored = ledger.matcher(rules_blob).ignores_file
    paths = sorted(path for path in differing if path and not is_ignored(path))
    submodules = [path for path in paths if _SUBMODULE in (base.get(path, ("",))[0], head.get(path, ("",))[0])]
    warnings += (f"the submodule {path} has moved, and its files are not compared" for path in submodules)
    absent = sorted(git.not_checked_out(root).intersection(paths).difference(submodules))
    warnings += (_outside_the_cone(path) for path in absent)
    on_disk = git.spelled_on_disk(root, sorted(set(paths).difference(submodules, absent)))
    by_gits_names = apply_delta(now, {path: now[own] for path, own in on_disk.items() if own != path and own in now})
    old = files_at_base(root, commit, base, by_gits_names, list(on_disk))
    # A file that git lists under two spellings has the old version of the one that it tracks.
    in_order = sorted(old.versions, key=lambda path: path in base)
    baseline = apply_delta(now, {on_disk[path]: old.versions[path] for path in in_order})
    warnings += old.warnings
    ledger.blobs.put_all(old.contents)
    purpose = Purpose.VERIFY_ANY_KIND if finds_kind else Purpose.VERIFY
    started = opening_event(ledger, prompt, config, rules_blob, baseline, purpose=purpose)
    ledger.events.append(started)
    return started.run_id, warnings


def _outside_the_cone(path: str) -> str:
    """A warning for a document. Any other file may need proof, and no test here can give that."""
    if not path.lower().endswith(_DOCUMENTS):
        raise BadInput(
            f"{path} has changed, but this sparse checkout leaves it out: "
            "add its folder with `git sparse-checkout add`, or verify a smaller folder with --root"
        )
    return f"{path} has changed outside the sparse checkout, and is not compared"


def _why_no_base(root: Path, ref: str) -> str:
    if git.is_shallow(root):
        return (
            f"this clone is shallow, and has no merge base with {ref}: "
            "run `git fetch --unshallow`, or set `fetch-depth: 0` on actions/checkout"
        )
    if not git.merge_base(root, "HEAD"):
        return "git finds no commit here: `verify` needs a checkout that is yours, and git on PATH"
    return f"git finds no merge base of HEAD and {ref}: fetch that branch, and name it as in origin/main"


def _config_at(root: Path, commit: str, base: dict[str, tuple[str, str]]) -> tuple[Config, list[str]]:
    contents = git.contents_of(root, [base[CONFIG_PATH][1]]) if CONFIG_PATH in base else [b"{}"]
    if not contents:
        raise unreadable_base(root, commit)
    with tempfile.NamedTemporaryFile() as file:
        file.write(contents[0])
        file.flush()
        return read_config(Path(file.name))
