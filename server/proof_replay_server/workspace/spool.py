"""The folders in which recorders write, one for each command.

The user's tools walk the state folder too. So it holds no link, and no file with an extension that they know.
"""

import fcntl
import os
import re
import shutil
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

from msgspec import DecodeError, Meta, Struct, json

from proof_replay_server.model.errors import BadInput
from proof_replay_server.model.file_clock import FileClock
from proof_replay_server.model.limits import MIB

_ENDING = "ending"
_AMBIENT = "ambient"
# Version 0.5.0 added this to both names.
_OLD_EXTENSION = ".json"
# Files are stamped by a clock that lags behind the true one by up to this much.
_CLOCK_TICK_NS = 10**7


class Ending(Struct, frozen=True, rename="camel"):
    """How a command ended. A client leaves this in `ending` in case it cannot reach the daemon."""

    exit_code: int | None = None
    interruption: str = ""


class ShellCall(Struct, frozen=True, rename="camel"):
    """The command that an agent's shell is running."""

    run_id: str
    tool_use_id: str
    command: str
    tree_blob: str


class AmbientStart(Struct, frozen=True):
    """A runner in an agent's shell makes its own folder, and leaves this in `ambient`."""

    call: ShellCall
    argv: Annotated[tuple[str, ...], Meta(min_length=1)]
    cwd: str


class UnbegunStart(Struct, frozen=True, rename="camel"):
    """A client that could not reach the daemon ran its command all the same, and left this in `unbegun`."""

    run_id: str
    argv: Annotated[tuple[str, ...], Meta(min_length=1)]
    cwd: str
    stage: str
    started_ns: int


class SpooledRecording:
    def __init__(self, spool: Path, recording_id: str) -> None:
        if not re.fullmatch(r"\w{1,64}", recording_id, re.ASCII):
            raise BadInput("a recording id is up to 64 letters, digits and underscores")
        self.id = recording_id
        self.path = spool / recording_id

    def write_plan(self, plan: bytes) -> None:
        if not self.path.is_dir():
            raise BadInput(f"the spool has no folder {self.id}")
        replace_file(self.path / "plan", plan)

    def ambient_start(self) -> AmbientStart | None:
        try:
            return json.decode(self._note(_AMBIENT).read_bytes(), type=AmbientStart)
        except (OSError, DecodeError):
            return None

    def unbegun_start(self) -> UnbegunStart | None:
        try:
            return json.decode((self.path / "unbegun").read_bytes(), type=UnbegunStart)
        except (OSError, DecodeError):
            return None

    def started_ns(self, clock: FileClock) -> int:
        """Of a runner in an agent's shell, which writes its note once, as it starts."""
        return clock.time_of(self._note(_AMBIENT).stat().st_mtime_ns) + _CLOCK_TICK_NS

    def search_path(self) -> str | None:
        """The command's PATH, if its client has left that."""
        try:
            return os.fsdecode((self.path / "search-path").read_bytes())
        except OSError:
            return None

    def has_ending(self) -> bool:
        return _size(self._note(_ENDING)) > 0

    def finished_passes(self) -> int:
        """In watch mode, the recorder adds a byte to this file after each pass."""
        return _size(self.path / "passes")

    def collected_passes(self) -> int:
        return _size(self.path / "collected")

    def note_collected(self, passes: int) -> None:
        (self.path / "collected").write_bytes(b"." * passes)

    def is_abandoned(self) -> bool:
        """Its client holds a lock on the folder for as long as it lives."""
        try:
            descriptor = os.open(self.path, os.O_RDONLY)
        except OSError:
            return False
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        finally:
            os.close(descriptor)
        return True

    def ending(self) -> Ending:
        # No test file of Deno's knows that it is the last, so none may say that the recording is over.
        is_provisional = not self.has_ending() and (self.path / "ending-so-far").exists()
        try:
            path = self.path / "ending-so-far" if is_provisional else self._note(_ENDING)
            return json.decode(path.read_bytes(), type=Ending)
        except (OSError, DecodeError):
            return Ending(interruption="it was killed before it ended")

    def last_written_ns(self, clock: FileClock) -> int:
        return clock.time_of(max(path.stat().st_mtime_ns for path in (self.path, *self.path.iterdir())))

    def size(self) -> int:
        return sum(path.stat().st_size for path in self.path.glob("*.ndjson"))

    def chunks(self) -> Iterator[tuple[str, bytes]]:
        for path in sorted(self.path.glob("*.ndjson")):
            with path.open("rb") as file:
                for data in iter(partial(file.read, MIB), b""):
                    yield path.name, data

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)

    def rename_old_notes(self) -> None:
        for name in (_AMBIENT, _ENDING):
            with suppress(OSError):
                self._note(name).replace(self.path / name)

    def _note(self, name: str) -> Path:
        """A command that began before an upgrade still writes the old name."""
        old = self.path / f"{name}{_OLD_EXTENSION}"
        return old if old.exists() else self.path / name


def spooled_recordings(spool: Path) -> list[SpooledRecording]:
    return [SpooledRecording(spool, path.name) for path in sorted(spool.glob("rec_*")) if path.name.isidentifier()]


def replace_file(path: Path, content: bytes) -> None:
    """Replaces it atomically, since a recorder may be reading. The draft's name sets off no runner's watcher."""
    draft = path.with_name(f"{path.name}.{threading.get_ident()}")
    draft.write_bytes(content)
    draft.replace(path)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
