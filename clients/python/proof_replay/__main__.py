"""The `proof-replay` command."""

import gc
import sys

from proof_replay.errors import ProofReplayError
from proof_replay.platforms import require_supported_platform, start_grpc_without_fork_handlers


def main() -> None:
    try:
        require_supported_platform()
    except ProofReplayError as error:
        sys.exit(f"proof-replay: {error} [{error.slug}]")
    # The garbage collector would spend a fifth of a short command scanning imported objects, which are never freed.
    gc.disable()
    start_grpc_without_fork_handlers()
    from proof_replay.cli.main import run

    gc.freeze()
    gc.enable()
    run()


if __name__ == "__main__":
    main()
