import os

from proof_replay_server.workspace.ignore import IgnoreMatcher, read_rules
from proof_replay_server.workspace.scanner import Scanner


def tree(root, exclude=()):
    return set(Scanner(root, lambda _: None).scan(IgnoreMatcher(read_rules(root, exclude))))


def test_the_tree_is_what_git_would_track(project):
    names = ["a.js", "a.tmp", "keep.tmp", "out/a.js", "src/out", "src/gen/a.js", "src/gen/keep.js", "src/x/top.js"]
    names += [
        "top.js",
        "logs/deep/keep.tmp",
        "local.js",
        "forced/a.js",
        "forced/b.js",
        "ü ñ.js",
        "c/d/e.js",
        "c/f/g.js",
    ]
    project.write(dict.fromkeys(names, ""))
    rules = "\ufeff*.tmp\r\n!keep.tmp\r\nout/\r\n/top.js\r\nlogs\r\nforced/\r\n!\r\n/c/*\r\n!/c/d\r\n"
    project.write({".gitignore": rules.encode(), "src/.gitignore": "gen/*\n!gen/keep.js\n"})
    project.git("init", "-q")
    project.write({".git/info/exclude": "local.js\n"})
    project.git("add", "-f", "forced/a.js")
    by_git = set(project.git("ls-files", "-z", "-co", "--exclude-standard").stdout.split("\0")[:-1])
    assert tree(project.root) == by_git
    assert tree(project.root / "src") == {path.removeprefix("src/") for path in by_git if path.startswith("src/")}


def test_output_folders_are_left_out_only_beside_a_package(project):
    kept = {"src/build/a.js", "src/coverage/a.js", "pkg/package.json"}
    project.write(dict.fromkeys([*kept, "dist/a.js", "build/a.js", "pkg/dist/a.js", "x/node_modules/a.js"], ""))
    project.write({"x/vendor/a.js": ""})
    assert tree(project.root, ("vendor", "dist", "build")) == kept
    project.git("init", "-q")
    project.git("add", "build")
    assert tree(project.root, ("vendor",)) == kept | {"build/a.js"}


def test_a_workspace_inside_an_ignored_folder_keeps_its_files(project):
    project.write({".gitignore": "scratch/\n", "scratch/app/a.js": ""}).git("init", "-q")
    assert tree(project.root / "scratch" / "app") == {"a.js"}


def test_links_are_not_followed_and_pipes_are_not_read(project):
    (project.root / "loop").symlink_to(project.root)
    os.mkfifo(project.root / "pipe.js")
    assert tree(project.root) == {"loop"}
