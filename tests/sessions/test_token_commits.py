import json
import sqlite3

import pytest

from proof_replay_server.agents.claude import ADAPTER
from proof_replay_server.model.errors import ProofReplayError
from proof_replay_server.sessions.state import session_id_of
from support import fees
from support.rules.world import World

pytestmark = pytest.mark.unit


def test_a_sample_whose_commit_fails_is_counted_once_and_still_raises_its_alert(tmp_path):
    transcript, session_id = tmp_path / "main.jsonl", session_id_of(ADAPTER.name, "one")
    transcript.write_text(json.dumps({"message": {"id": "m", "usage": {"input_tokens": 300_000}}}) + "\n")
    with World(fees.FILES) as world:
        world.session.hook("SessionStart", source="startup", transcript_path=str(transcript))
        world.session.hook("UserPromptSubmit", prompt="Fix the fee")
        with world.parts.ledger.database.transaction() as db:
            connection = db.conn
        changes = connection.total_changes

        def refuse_commit(action, word, *_):
            is_refused = (action, word) == (sqlite3.SQLITE_TRANSACTION, "COMMIT") and connection.total_changes > changes
            return sqlite3.SQLITE_DENY if is_refused else sqlite3.SQLITE_OK

        connection.set_authorizer(refuse_commit)
        with pytest.raises(ProofReplayError, match="not authorized"):
            world.parts.sampler.sample(session_id)
        connection.set_authorizer(None)
        world.parts.sampler.sample(session_id)
        with world.parts.journals.open(session_id) as journal:
            assert journal.session.tokens == 300_000
        assert "session-warning" in [alert.kind for alert in world.parts.session_reader.get(session_id).alerts]
