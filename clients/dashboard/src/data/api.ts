// Calls to the daemon, as protobuf through the gateway.
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";

export * from "../generated/proof_replay/v1/evidence_pb";
export * from "../generated/proof_replay/v1/graph_pb";
export * from "../generated/proof_replay/v1/ledger_pb";
export * from "../generated/proof_replay/v1/proof_pb";
export * from "../generated/proof_replay/v1/sessions_pb";

/** `serve` or the daemon did not take the call, so it is worth making again. */
export class Unreachable extends Error {}

export async function call<I extends DescMessage, O extends DescMessage>(
  method: DescMethodUnary<I, O>,
  request: MessageInitShape<I>,
): Promise<MessageShape<O>> {
  const body = new Uint8Array(toBinary(method.input, create(method.input, request)));
  const response = await fetch(`/rpc/${method.parent.name}/${method.name}`, { method: "POST", body }).catch(() => {
    throw new Unreachable("`proof-replay serve` does not answer.");
  });
  if (response.status === 401) throw new Unreachable("The page needs the new address that `serve` printed.");
  if (!response.ok) {
    const isJson = response.headers.get("content-type") === "application/json";
    const message = isJson ? ((await response.json()) as { error: string }).error : await response.text();
    throw response.status === 503 ? new Unreachable(message) : new Error(message);
  }
  return fromBinary(method.output, new Uint8Array(await response.arrayBuffer()));
}
