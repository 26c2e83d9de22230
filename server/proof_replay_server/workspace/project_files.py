"""The project's own files as V8 names them, ignored build output included."""

import os
from pathlib import Path
from urllib.parse import unquote, urlsplit

from proof_replay_hook.platforms import real_path
from proof_replay_server.model.limits import MAX_BUILD_FILE_BYTES


def path_of_url(root: Path, url: str) -> str | None:
    if not url.startswith(("/", "file:")):
        return None
    try:
        path = Path(real_path(unquote(urlsplit(url).path) if url.startswith("file:") else url)).relative_to(root)
    except ValueError:
        return None
    return None if "node_modules" in path.parts else str(path)


def read_text(root: Path, path: str) -> str | None:
    try:
        file = Path(os.path.realpath(root / path))
        is_readable = file.is_relative_to(root) and file.is_file() and file.stat().st_size <= MAX_BUILD_FILE_BYTES
        return file.read_bytes().decode(errors="replace") if is_readable else None
    except (OSError, ValueError):
        return None
