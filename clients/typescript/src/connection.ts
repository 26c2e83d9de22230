// Calls to a workspace's daemon, which is started if need be.
import { execFile } from "node:child_process";
import { readFile, realpath, stat } from "node:fs/promises";
import { promisify } from "node:util";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { Client, credentials, status } from "@grpc/grpc-js";
import type { ServiceError } from "@grpc/grpc-js";
import { ProofReplayError } from "./errors.js";

const OPTIONS = {
  "grpc.max_receive_message_length": -1,
  "grpc.enable_http_proxy": 0,
  "grpc.use_local_subchannel_pool": 1,
  // gRPC's own threads answer a ping, so a call may take any time, and fails only if the whole daemon is frozen.
  "grpc.keepalive_time_ms": 3000,
  "grpc.keepalive_timeout_ms": 5000,
};
const GREETING_MS = 5000;

export async function call<I extends DescMessage, O extends DescMessage>(
  root: string,
  method: DescMethodUnary<I, O>,
  request: MessageInitShape<I>,
): Promise<MessageShape<O>> {
  const realRoot = await realpath(root).catch(() => {
    throw new ProofReplayError(`${root} is not a folder`, "bad-input");
  });
  const body = Buffer.from(toBinary(method.input, create(method.input, request)));
  const path = `/${method.parent.typeName}/${method.name}`;
  const reply = await send(realRoot, path, body).catch(async (error: unknown) => {
    if (!(error instanceof ProofReplayError && error.slug === "daemon-unavailable")) throw error;
    await startDaemon(realRoot);
    return send(realRoot, path, body);
  });
  return fromBinary(method.output, reply);
}

async function send(root: string, path: string, body: Buffer): Promise<Buffer> {
  const client = new Client(`unix:${await socketOf(root)}`, credentials.createInsecure(), OPTIONS);
  const asIs = (bytes: Buffer) => bytes;
  return new Promise<Buffer>((resolve, reject) => {
    // The kernel accepts connections for a frozen daemon, which then never greets.
    client.waitForReady(Date.now() + GREETING_MS, (silence) => {
      if (silence) reject(new ProofReplayError("the daemon does not answer", "daemon-unavailable"));
    });
    client.makeUnaryRequest(path, asIs, asIs, body, (error, reply) =>
      reply ? resolve(reply) : reject(ownError(error)),
    );
  }).finally(() => client.close());
}

async function socketOf(root: string): Promise<string> {
  const address = await readFile(`${root}/.proof-replay/daemon.address`, "utf8").catch(() => "");
  const [socket = ""] = address.split("\n");
  const paths = [socket, address.slice(socket.length + 1), root];
  const [ofSocket, served, own] = await Promise.all(paths.map((path) => stat(path, { bigint: true }).catch(() => {})));
  // A copied workspace still holds the address of the original's daemon. On macOS a root has many spellings.
  const isOwn = served && own && served.dev === own.dev && served.ino === own.ino;
  if (isOwn && ofSocket && Number(ofSocket.uid) === process.getuid?.()) return socket;
  throw new ProofReplayError("no daemon is running", "daemon-unavailable");
}

async function startDaemon(root: string): Promise<void> {
  const command = process.env["PROOF_REPLAY_COMMAND"] ?? "proof-replay";
  await promisify(execFile)(command, ["daemon", "start", "--root", root]).catch((error: { stderr?: string }) => {
    const [, message, slug] = /^proof-replay: (.*) \[([a-z-]+)\]$/m.exec(error.stderr ?? "") ?? [];
    throw new ProofReplayError(
      message ?? `cannot run ${command}: install it, and put it on PATH`,
      slug ?? "command-not-run",
    );
  });
}

function ownError(error: ServiceError | null): ProofReplayError {
  const fallback = error?.code === status.RESOURCE_EXHAUSTED ? "bad-input" : "daemon-unavailable";
  return new ProofReplayError(error?.details ?? "", String(error?.metadata.get("proof-replay-error")[0] ?? fallback));
}
