import sys

from proof_replay_server.daemon.main import main

sys.exit(main())
