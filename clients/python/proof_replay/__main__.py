from proof_replay.cli.main import main

main()
