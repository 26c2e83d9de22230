"""Builds the gRPC server with all of its services."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from proof_replay_server.app.wiring import Parts
from proof_replay_server.model.limits import MAX_HOOK_BYTES, MAX_STREAMS, MIB
from proof_replay_server.rpc.activity import Activity
from proof_replay_server.rpc.challenges_service import ChallengesService
from proof_replay_server.rpc.daemon_service import DaemonService, Identity
from proof_replay_server.rpc.evidence_service import EvidenceService
from proof_replay_server.rpc.graph_service import GraphService
from proof_replay_server.rpc.hooks_service import HooksService
from proof_replay_server.rpc.ledger_service import LedgerService
from proof_replay_server.rpc.proof_service import ProofService
from proof_replay_server.rpc.sessions_service import SessionsService
from proof_replay_server.rpc.urgency import Urgency
from proof_replay_stubs import (
    challenge_pb2_grpc,
    daemon_pb2_grpc,
    evidence_pb2_grpc,
    graph_pb2_grpc,
    hooks_pb2_grpc,
    ledger_pb2_grpc,
    proof_pb2_grpc,
    sessions_pb2_grpc,
)

_SERVICES = [
    f"proof_replay.v1.{name}"
    for name in ("Challenges", "Daemon", "Evidence", "Graph", "Hooks", "Ledger", "Proof", "Sessions")
]
# Each open stream occupies one thread.
_THREADS = 16 + MAX_STREAMS


def build_server(parts: Parts, identity: Identity, activity: Activity, stop: Callable[[], None]) -> grpc.Server:
    # Clients ping during a long call, to tell a busy daemon from a frozen one.
    options = [("grpc.max_receive_message_length", MAX_HOOK_BYTES + MIB), ("grpc.http2.max_ping_strikes", 0)]
    server = grpc.server(
        ThreadPoolExecutor(_THREADS, thread_name_prefix="rpc"),
        options=options,
        interceptors=[activity, Urgency(parts.right_of_way)],
    )
    hooks_pb2_grpc.add_HooksServicer_to_server(HooksService(parts.hooks), server)
    sessions = SessionsService(parts.ledger, parts.journals, parts.session_reader)
    sessions_pb2_grpc.add_SessionsServicer_to_server(sessions, server)
    daemon = DaemonService(parts.ledger, parts.workspace, parts.ingester, parts.live, identity, stop)
    daemon_pb2_grpc.add_DaemonServicer_to_server(daemon, server)
    evidence = EvidenceService(parts.ledger, parts.workspace, parts.ingester)
    evidence_pb2_grpc.add_EvidenceServicer_to_server(evidence, server)
    graph = GraphService(parts.workspace, parts.ingester, parts.live, parts.observations)
    graph_pb2_grpc.add_GraphServicer_to_server(graph, server)
    ledger = LedgerService(parts.ledger, parts.ingester, parts.feed, parts.collector)
    ledger_pb2_grpc.add_LedgerServicer_to_server(ledger, server)
    proof = ProofService(
        parts.ledger, parts.workspace, parts.observations, parts.comparer, parts.adviser, parts.journals
    )
    proof_pb2_grpc.add_ProofServicer_to_server(proof, server)
    challenges = ChallengesService(parts.ledger, parts.workspace, parts.comparer, parts.subjects)
    challenge_pb2_grpc.add_ChallengesServicer_to_server(challenges, server)

    health_service = health.HealthServicer()
    for name in _SERVICES:
        health_service.set(name, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(health_service, server)
    reflection.enable_server_reflection([*_SERVICES, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    server.add_insecure_port(f"unix:{identity.socket}")
    return server
