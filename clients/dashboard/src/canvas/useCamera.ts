// Opens a picture readable, and after that moves it only when the reader asks.
import { useReactFlow, useViewportStore } from "@xyflow/react";
import type { Dimensions, Viewport } from "@xyflow/react";
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import type { RefObject } from "react";
import { carriedOver, offScreen, readable, revealing, SIDES, towards, whole } from "./framing";
import type { Side } from "./framing";
import { keep, keptFor } from "./kept";
import type { Layout } from "./layout";

const PAN_STEP = 80;
const PAN_KEYS: Record<string, Side> = { ArrowLeft: "left", ArrowRight: "right", ArrowUp: "above", ArrowDown: "below" };

export function useScreen(): Dimensions {
  return { width: useViewportStore((state) => state.width), height: useViewportStore((state) => state.height) };
}

/** `selected` is the id of a box. `clicked` is that of the box that the pointer was last used on. */
export function useCamera(layout: Layout | undefined, selected: string | undefined, clicked: RefObject<string>) {
  const flow = useReactFlow();
  const screen = useScreen();
  const isReady = flow.viewportInitialized && screen.width > 0;
  const framed = useRef<Layout>(undefined);
  const [framedSubject, setFramedSubject] = useState<string>();
  const move = (viewport: Viewport) => void flow.setViewport(viewport);

  const frame = useEffectEvent((next: Layout) => {
    const [last, { subject, boxes }] = [framed.current, next.picture];
    const steady = [clicked.current, selected, ...boxes.map((box) => box.id)];
    const wanted =
      last?.picture.subject === subject
        ? carriedOver(flow.getViewport(), last, next, steady)
        : keptFor(next.picture).viewport;
    const isUseless =
      last?.picture.subject !== subject && wanted && offScreen(next, wanted, screen).length === boxes.length;
    framed.current = next;
    setFramedSubject(subject);
    move(wanted && !isUseless ? wanted : readable(next, screen, selected));
  });
  useLayoutEffect(() => {
    if (layout && isReady) frame(layout);
  }, [layout, isReady]);

  function reveal(id: string) {
    const place = layout?.places.get(id);
    if (place) move(revealing(place, flow.getViewport(), screen));
  }
  // A box that was clicked stays where it is, for the second click of a double-click.
  const follow = useEffectEvent((id: string) => id !== clicked.current && reveal(id));
  useEffect(() => void (selected && follow(selected)), [selected]);

  const fit = () => layout && move(whole(layout, screen));
  const reset = () => layout && move(readable(layout, screen, selected));
  const [zoomIn, zoomOut] = [() => void flow.zoomIn(), () => void flow.zoomOut()];
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const target = event.target as Element;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest("input, textarea, select")) return;
    const side = PAN_KEYS[event.key];
    const action = { "+": zoomIn, "=": zoomIn, "-": zoomOut, "0": reset, f: fit, F: fit }[event.key];
    // Elsewhere the arrow keys scroll a list.
    if (side && (target === document.body || target.closest(".canvas"))) {
      const [{ x, y, zoom }, [dx, dy]] = [flow.getViewport(), SIDES[side]];
      move({ x: x + dx * PAN_STEP, y: y + dy * PAN_STEP, zoom });
    } else if (action) action();
    else return;
    event.preventDefault();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);

  return {
    isFramed: layout !== undefined && framedSubject === layout.picture.subject,
    fit,
    reset,
    reveal,
    zoomIn,
    zoomOut,
    goTo: (side: Side) => layout && move(towards(side, layout, flow.getViewport(), screen)),
    keep: (viewport: Viewport) => framed.current && keep(framed.current, viewport),
  };
}
