// How the picture on screen is shown, kept for a reload of this tab.
import type { Viewport } from "@xyflow/react";
import type { Layout } from "./layout";
import type { Direction, Picture } from "./picture";

const KEY = "proof-replay.viewport";

interface Kept {
  address?: string;
  direction?: Direction;
  viewport?: Viewport;
}

export function keptFor({ address }: Picture): Kept {
  const kept = JSON.parse(sessionStorage.getItem(KEY) ?? "{}") as Kept;
  return kept.address === address ? kept : {};
}

export function keep({ picture: { address }, direction }: Layout, viewport: Viewport) {
  sessionStorage.setItem(KEY, JSON.stringify({ address, direction, viewport }));
}
