"""The errors that reach a user. Each has a slug that docs/cli.md explains."""


class ProofReplayError(Exception):
    slug = "internal"


class BadInput(ProofReplayError):
    slug = "bad-input"


class BadConfig(ProofReplayError):
    slug = "bad-config"


class NotFound(ProofReplayError):
    slug = "not-found"


class LedgerTooNew(ProofReplayError):
    slug = "ledger-too-new"


class LedgerDamaged(ProofReplayError):
    slug = "ledger-damaged"


class StorageFailed(ProofReplayError):
    slug = "storage-failed"
