version: v2
lint:
  use:
    - STANDARD
    - COMMENT_SERVICE
    - COMMENT_RPC
  except:
    # The services are named for what they hold: Daemon, Ledger, Proof.
    - SERVICE_SUFFIX
