"""Thin gRPC servicers between protobuf and domain types."""
