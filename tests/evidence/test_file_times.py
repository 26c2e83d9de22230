"""Files that are stamped by another clock than the daemon's, or before that was set back."""

import pytest

from proof_replay_server.evidence.tree_at_start import tree_at_start
from proof_replay_server.languages.registry import Languages
from proof_replay_server.model.file_clock import FileClock
from proof_replay_server.model.trees import UNKNOWN_CONTENT, FileState

pytestmark = pytest.mark.unit

SECOND = 10**9
HOUR = 3600 * SECOND
START = 1000 * HOUR + 1


def content_at_start(changed, offset, now="old"):
    """The runner ran from second 0 to second 5, and the files were read at second 9."""
    scanned = START + 9 * SECOND
    clock = FileClock.from_sample(scanned, scanned + offset, scanned + 1000)
    after = {"data.json": FileState(now, START + changed + offset)}
    runner, languages = (START, START + 5 * SECOND), Languages(lambda _: None)
    return tree_at_start({"data.json": "old"}, after, {}, runner, runner[1], languages, clock, scanned).tree[
        "data.json"
    ]


@pytest.mark.parametrize("offset", [0, 3 * SECOND, HOUR, -3 * SECOND, -HOUR])
def test_the_offset_of_the_files_clock_changes_nothing(offset):
    assert content_at_start(-SECOND, offset) == "old"
    assert content_at_start(-SECOND, offset, now="new") == "new"
    assert content_at_start(SECOND, offset, now="new") == UNKNOWN_CONTENT
    # It may have held something else while the runner ran, and been put back.
    assert content_at_start(7 * SECOND, offset) == UNKNOWN_CONTENT


def test_a_time_in_the_future_counts_only_for_content_that_has_not_changed():
    assert content_at_start(HOUR, 0) == "old"
    assert content_at_start(HOUR, 0, now="new") == UNKNOWN_CONTENT
