import json

import pytest

from proof_replay_server.agents.claude import ADAPTER
from proof_replay_server.model.errors import ProofReplayError
from proof_replay_server.sessions.state import session_id_of
from support import fees
from support.rules.world import World

pytestmark = pytest.mark.unit

# A deferred constraint lets every statement pass and then fails the commit, as a full disk does.
FAIL_AT_COMMIT = (
    "CREATE TEMP TABLE orphans (id PRIMARY KEY, parent REFERENCES orphans DEFERRABLE INITIALLY DEFERRED)",
    "CREATE TEMP TRIGGER orphaning AFTER INSERT ON transcripts BEGIN INSERT INTO orphans VALUES (1, 2); END",
)


def test_a_sample_whose_commit_fails_is_counted_once_and_still_raises_its_alert(tmp_path):
    transcript, session_id = tmp_path / "main.jsonl", session_id_of(ADAPTER.name, "one")
    transcript.write_text(json.dumps({"message": {"id": "m", "usage": {"input_tokens": 300_000}}}) + "\n")
    with World(fees.FILES) as world:
        world.session.hook("SessionStart", source="startup", transcript_path=str(transcript))
        world.session.hook("UserPromptSubmit", prompt="Fix the fee")
        with world.parts.ledger.database.transaction() as db:
            for statement in FAIL_AT_COMMIT:
                db.execute(statement)
        with pytest.raises(ProofReplayError, match="FOREIGN KEY"):
            world.parts.sampler.sample(session_id)
        with world.parts.ledger.database.transaction() as db:
            db.execute("DROP TRIGGER orphaning")
        world.parts.sampler.sample(session_id)
        with world.parts.journals.open(session_id) as journal:
            assert journal.session.tokens == 300_000
        assert "session-warning" in [alert.kind for alert in world.parts.session_reader.get(session_id).alerts]
