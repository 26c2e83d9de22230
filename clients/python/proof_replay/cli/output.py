"""Results go to stdout, and everything else to stderr."""

import os
import re
from collections.abc import Iterable

import click

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")


def one_line(text: str, width: int | None = None) -> str:
    """A prompt or a test's name must not move the cursor or forge a line."""
    line = _CONTROL.sub(" ", text).strip()
    return line if width is None or len(line) <= width else f"{line[: width - 1]}…"


def styled(text: str, colour: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    """click drops the styles where the output is no terminal."""
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=colour, bold=bold or None, dim=dim or None)


def complain(message: str) -> None:
    click.echo(f"proof-replay: {one_line(message)}", err=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        complain(f"warning: {warning}")
