"""Installing and uninstalling for one agent. Every file is read and checked before any is written."""

from contextlib import suppress
from pathlib import Path

from proof_replay.installers import shell_environments as environments
from proof_replay.installers.agents import CLAUDE, CODEX, Agent
from proof_replay.installers.hook_entries import add_hooks, remove_hooks
from proof_replay.installers.launchers import Launchers
from proof_replay.installers.mcp_entry import with_server, without_server
from proof_replay.installers.settings_files import (
    JsonObject,
    is_tracked,
    json_text,
    keep_out_of_git,
    read_json,
    read_text,
    replace_file,
)

SKILL = Path(__file__).with_name("SKILL.md")
# A skill of the same name without this is the user's own.
_OUR_SKILL = "Proof Replay checks"


class Installation:
    def __init__(self, agent: Agent, root: Path) -> None:
        self.agent = agent
        self.root = root
        self.launchers = Launchers()
        self.hooks_file = root / agent.hooks_file
        self.environment_file = root / agent.environment_file
        self.skill_file = root / agent.skills_folder / "prove-it" / "SKILL.md"
        self.warnings: list[str] = []

    def install(self, *, for_running_session: bool = False, with_mcp: bool = False) -> list[Path]:
        """The files that have changed."""
        settings = read_json(self.hooks_file)
        add_hooks(settings, self.agent, self.launchers.hook_command(self.agent.name), self.hooks_file)
        # Claude Code gets the recorder from its SessionStart hook, which keeps whatever the user's shell exports.
        wants_environment = self.agent is not CLAUDE or for_running_session
        obstacle = self.environment_obstacle() if wants_environment else ""
        if obstacle:
            self.warnings.append(obstacle)
        change = environments.adding(self.launchers.node_option) if wants_environment and not obstacle else None
        texts = self._texts(settings, change) | (with_server(self.root) if with_mcp else {})
        if self._has_own_skill():
            self.warnings.append(f"{self.skill_file} is not ours, and was kept")
        else:
            texts[self.skill_file] = SKILL.read_text()
        self.launchers.write()
        changed = self._write(texts)
        if change or self.agent is CLAUDE:
            keep_out_of_git(self.environment_file, self.root)
        return changed

    def leave_running_session(self) -> list[Path]:
        return (
            self._write(self._texts(read_json(self.hooks_file), environments.removing)) if self.agent is CLAUDE else []
        )

    def uninstall(self) -> list[Path]:
        """The launchers stay: a shell that is still open names them."""
        settings = read_json(self.hooks_file)
        remove_hooks(settings, self.hooks_file)
        texts = self._texts(settings, environments.removing) | (
            without_server(self.root) if self.agent is CLAUDE else {}
        )
        changed = self._write(texts if self._has_own_skill() else texts | {self.skill_file: ""})
        for folder in self.skill_file.relative_to(self.root).parents[:-1]:
            with suppress(OSError):
                (self.root / folder).rmdir()
        return changed

    def environment_obstacle(self) -> str:
        cure = f"To record the agent's tests, start it with NODE_OPTIONS='{self.launchers.node_option}'"
        if is_tracked(self.environment_file, self.root):
            return f"git tracks {self.agent.environment_file}, so a path of yours was not put in it. {cure}"
        if self.environment_file.name == ".env" and (other := environments.dotenv_hidden_by(self.environment_file)):
            return f"{self.agent.environment_file} was not made, as it would hide {other} from the agent. {cure}"
        return ""

    def _texts(self, settings: JsonObject, change: environments.Change | None) -> dict[Path, str]:
        texts = {}
        if change and self.agent is CLAUDE:
            environments.change_claude_settings(settings, change, self.hooks_file)
        elif change:
            rewrite = environments.codex_config if self.agent is CODEX else environments.gemini_dotenv
            texts[self.environment_file] = rewrite(self.environment_file, change)
        return texts | {self.hooks_file: json_text(self.hooks_file, settings)}

    def _has_own_skill(self) -> bool:
        return self.skill_file.exists() and _OUR_SKILL not in read_text(self.skill_file)

    @staticmethod
    def _write(texts: dict[Path, str]) -> list[Path]:
        return [path for path, text in texts.items() if replace_file(path, text)]
