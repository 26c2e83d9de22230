"""The `proof-replay` command."""

import gc


def main() -> None:
    # Imports make no garbage, and searching their objects for some, now and at exit, is a fifth of a short command.
    gc.disable()
    from proof_replay.cli.main import run

    gc.freeze()
    gc.enable()
    run()


if __name__ == "__main__":
    main()
