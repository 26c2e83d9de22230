// Calls to the daemon, as protobuf through the gateway.
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";

export * from "../generated/proof_replay/v1/evidence_pb";
export * from "../generated/proof_replay/v1/graph_pb";
export * from "../generated/proof_replay/v1/ledger_pb";
export * from "../generated/proof_replay/v1/proof_pb";
export * from "../generated/proof_replay/v1/sessions_pb";

export async function call<I extends DescMessage, O extends DescMessage>(
  method: DescMethodUnary<I, O>,
  request: MessageInitShape<I>,
): Promise<MessageShape<O>> {
  const body = new Uint8Array(toBinary(method.input, create(method.input, request)));
  const response = await fetch(`/rpc/${method.parent.name}/${method.name}`, { method: "POST", body });
  if (!response.ok) throw new Error(((await response.json()) as { error: string }).error);
  return fromBinary(method.output, new Uint8Array(await response.arrayBuffer()));
}
