"""The dashboard's gateway: HTTP for a browser on one side, gRPC to the daemon on the other."""
