"""`python -I -S main.py AGENT`. A script is compiled each time that it runs, so this one is short."""

import sys

if __name__ == "__main__":
    sys.path.insert(0, __file__.rsplit("/", 2)[0])
    from proof_replay_hook.client import main

    main(sys.argv[1])
