import json
import tomllib
from pathlib import Path

from support import fees
from support.manual import examples
from support.project import PROOF_REPLAY

REPORT = """
local has_mark = vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 and vim.g.proof_replay ~= nil end)
local mark = vim.diagnostic.get(0)[1] or {}
io.stdout:write(vim.json.encode({ has_mark, mark.lnum, mark.end_col, mark.code, vim.g.proof_replay }))
vim.cmd("quit!")
"""


def test_the_manuals_set_up_shows_marks_in_a_real_neovim(reproduced, tool, tmp_path):
    reproduced.edit(fees.SOURCE, "return days * 1;", 'return days * "😀".length;')
    reproduced.add_to_path(Path(PROOF_REPLAY).parent)
    (tmp_path / "init.lua").write_text(examples("editors.md", "lua")[0])
    (tmp_path / "report.lua").write_text(REPORT)
    nvim = (tool("nvim"), "--headless", "-u", tmp_path / "init.lua", fees.SOURCE)
    *mark, status = json.loads(reproduced.run(*nvim, "-c", f"luafile {tmp_path / 'report.lua'}").stdout)
    assert mark == [True, 4, len('  return days * "😀".length;'.encode()), "not_executed"]
    assert status.startswith("✗ NOT PROVEN")


def test_the_manuals_set_up_for_helix_names_a_command_that_exists(project):
    settings = tomllib.loads(examples("editors.md", "toml")[0])
    assert all("proof-replay" in language["language-servers"] for language in settings["language"])
    assert "language server" in project.cli(*settings["language-server"]["proof-replay"]["args"], "--help").stdout
