// The address of a picture, and links between nodes.
import { createContext, use, useEffect, useEffectEvent } from "react";
import type { ReactNode } from "react";
import { boxWith } from "../canvas/picture";
import type { Picture } from "../canvas/picture";
import { linkTo, select, usePlace } from "../data/place";
import { counted } from "../shell/parts";
import { MORE_ARROWS, MORE_BOXES } from "./pictures";
import type { Drawing } from "./pictures";

// No id has one, and no path that the graph takes.
const SEPARATOR = "\n";

export const ShownPicture = createContext<Picture | undefined>(undefined);

/** The address's `open`: what the picture is of, the nodes that are expanded in it, and each opening of a cap. */
export function openedIn(open: string | undefined): string[] {
  return open ? open.split(SEPARATOR) : [];
}

export function setOpened(opened: string[]) {
  select({ open: opened.join(SEPARATOR) });
}

/** The address of a node's own picture. */
export function useAddressOf(): (id?: string) => string {
  const { run } = usePlace();
  return (id) =>
    linkTo(id?.startsWith("route:") ? { view: "routes", run, route: id } : { view: "model", run, open: id });
}

/** Selects the node if it is in the picture, and otherwise goes to its own. */
export function NodeLink({ id, children }: { id: string; children: ReactNode }) {
  const [picture, place, addressOf] = [use(ShownPicture), usePlace(), useAddressOf()];
  return <a href={picture && boxWith(picture, id) ? linkTo({ ...place, node: id }) : addressOf(id)}>{children}</a>;
}

export function LeftOut({ drawing: { boxes, leftOut, implied = 0 }, which }: { drawing: Drawing; which: string }) {
  const { open } = usePlace();
  const opener = (cap: string, text: string) => (
    <button className="link" onClick={() => setOpened([...openedIn(open), cap])}>
      {text}
    </button>
  );
  return (
    <>
      {leftOut > 0 && (
        <>
          The {boxes.length} {which} of {counted(boxes.length + leftOut, "node")}.{" "}
          {opener(MORE_BOXES, "Show more")}{" "}
        </>
      )}
      {leftOut > 0 && implied > 0 && "· "}
      {implied > 0 && <>{opener(MORE_ARROWS, `Show ${counted(implied, "implied import")}`)} </>}
    </>
  );
}

/** For a key that works wherever the focus is. */
export function useKey(key: string, action: (event: KeyboardEvent) => void) {
  const onKey = useEffectEvent((event: KeyboardEvent) => event.key === key && action(event));
  useEffect(() => {
    const listener = (event: KeyboardEvent) => void onKey(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
