import sqlite3
from contextlib import closing


def ledger_of(project):
    return closing(sqlite3.connect(project.root / ".proof-replay" / "ledger.db", isolation_level=None))
