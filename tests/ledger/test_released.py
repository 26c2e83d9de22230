import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from proof_replay_server.ledger.database import LedgerDatabase
from support.stored_ledgers import FOLDER, read_whole


def narrowed(found, expected):
    """Without the fields that have been added since."""
    if isinstance(expected, dict):
        return {key: narrowed(found[key], value) for key, value in expected.items()}
    if isinstance(expected, list):
        return [narrowed(*pair) for pair in zip(found, expected, strict=True)]
    return found


@pytest.mark.parametrize("version", sorted(path.name for path in FOLDER.iterdir()))
def test_a_ledger_of_a_released_version_opens_whole_and_takes_more(buggy, version):
    buggy.write({".proof-replay/ledger.db": (FOLDER / version / "ledger.db").read_bytes()})
    expected = json.loads((FOLDER / version / "expected.json").read_text())
    assert narrowed(read_whole(buggy.workspace), expected) == expected
    assert any(all(checks.values()) for checks in expected["checks"].values())
    buggy.start()
    assert buggy.events()[0].seq == len(expected["events"]) + 1


@pytest.mark.unit
def test_once_it_is_opened_a_ledger_of_0_5_0_has_a_migration_that_makes_that_version_refuse_it(tmp_path):
    def migrations_in(path):
        with closing(sqlite3.connect(path)) as ledger:
            return {name for (name,) in ledger.execute("SELECT name FROM _sqlite_migrations")}

    path = shutil.copyfile(FOLDER / "0.5.0/ledger.db", tmp_path / "ledger.db")
    known = migrations_in(path)
    LedgerDatabase(path).close()
    assert migrations_in(path) > known
