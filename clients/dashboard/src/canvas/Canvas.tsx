import { Background, ReactFlow, ReactFlowProvider, useViewport } from "@xyflow/react";
import { useMemo, useRef, useState } from "react";
import type { MouseEvent, ReactNode, SyntheticEvent } from "react";
import { offScreen, SIDES } from "./framing";
import type { Side } from "./framing";
import type { Layout } from "./layout";
import { boxWith, pathThrough } from "./picture";
import type { Picture } from "./picture";
import { EDGE_TYPES, NODE_TYPES } from "./shapes";
import type { ArrowEdge, BoxNode } from "./shapes";
import { useCamera, useScreen } from "./useCamera";
import { useLayout } from "./useLayout";

interface Props {
  picture: Picture;
  selected?: string;
  onSelect: (id: string | undefined) => void;
  onOpen: (id: string) => void;
  // Says what the picture is of.
  heading: ReactNode;
  // Says what the picture leaves out.
  footnote?: ReactNode;
  // Says why a picture has no box.
  whyEmpty: string;
}

const SIGNS = { left: "←", right: "→", above: "↑", below: "↓" };
const MEANINGS: Record<string, string> = {
  "uses-data": "uses data",
  "depends-on": "depends on",
  handles: "gives the request to",
  ran: "ran in a test",
};
const KEYS = "Enter selects a box, and then opens it. Arrow keys pan, + and - zoom, F fits, 0 resets.";

function shapesOf({ picture, places, routes, labelPlaces }: Layout, selected: string | undefined) {
  const chosen = boxWith(picture, selected);
  const path = chosen && pathThrough(chosen.id, picture.arrows);
  const isMuted = (...ids: string[]) => path && !ids.every((id) => path.has(id));
  const nodes = picture.boxes.map((box): BoxNode => {
    const { x = 0, y = 0, width, height } = places.get(box.id) ?? {};
    const className = isMuted(box.id) ? "muted" : undefined;
    // With its size known from the start, a box that changes does not vanish until it is measured again.
    const size = { width, height, measured: { width, height } };
    return { id: box.id, type: "box", position: { x, y }, data: { box, selected }, className, ...size };
  });
  const edges = picture.arrows.map((arrow, index): ArrowEdge => {
    const { source, target, kind } = arrow;
    const isDirect = chosen && [source, target].includes(chosen.id);
    return {
      id: `${source} ${target} ${kind}`,
      type: "arrow",
      source,
      target,
      data: { arrow, route: routes[index] ?? [], labelAt: labelPlaces[index] },
      className: `arrow-${kind} ${isDirect ? "direct" : isMuted(source, target) ? "muted" : ""}`,
      ariaLabel: arrow.grounds,
      markerEnd: { type: "arrowclosed", color: "context-stroke", width: 19, height: 19, markerUnits: "userSpaceOnUse" },
    };
  });
  return { nodes, edges };
}

function OffScreen({ layout, onGo }: { layout: Layout; onGo: (side: Side) => void }) {
  const sides = offScreen(layout, useViewport(), useScreen());
  return (Object.keys(SIDES) as Side[]).map((side) => {
    const count = sides.filter((own) => own === side).length;
    return (
      count > 0 && (
        <button key={side} className={`off-screen ${side}`} onClick={() => onGo(side)}>
          {SIGNS[side]} {count} off screen
        </button>
      )
    );
  });
}

function Legend({ picture }: { picture: Picture }) {
  return [...new Set(picture.arrows.map((arrow) => arrow.kind))].sort().map((kind) => (
    <span key={kind} className={`legend arrow-${kind}`}>
      {MEANINGS[kind] ?? kind}
    </span>
  ));
}

function pickedBy(event: SyntheticEvent): string | undefined {
  return (event.target as Element).closest<HTMLElement>("[data-pick]")?.dataset.pick;
}

function Board({ picture, selected, onSelect, onOpen, heading, footnote, whyEmpty }: Props) {
  const laidOut = useLayout(picture);
  const layout = laidOut.data;
  const holderOf = (id?: string) => layout && boxWith(layout.picture, id);
  const clicked = useRef("");
  const firstClick = useRef<string>(undefined);
  const camera = useCamera(layout, holderOf(selected)?.id, clicked);
  const shapes = useMemo(() => (layout ? shapesOf(layout, selected) : { nodes: [], edges: [] }), [layout, selected]);
  const [pointedAt, setPointedAt] = useState("");
  const instead = picture.boxes.length ? !camera.isFramed && !laidOut.error && "Drawing…" : whyEmpty;

  function onClick(event: MouseEvent) {
    if (event.detail > 1) return;
    const id = (firstClick.current = pickedBy(event));
    const holder = holderOf(id);
    if (!id || !holder) return;
    clicked.current = holder.id;
    const isByKey = event.detail === 0;
    if (holder.kind === "more" || (isByKey && id === selected)) onOpen(id);
    else onSelect(id);
  }
  // The first click says what is meant, whatever has come under the pointer since.
  function onDoubleClick(event: MouseEvent) {
    const holder = holderOf(firstClick.current);
    if (firstClick.current && holder && holder.kind !== "more") onOpen(firstClick.current);
    else if (!firstClick.current && (event.target as Element).matches(".react-flow__pane")) onSelect(undefined);
  }

  return (
    <div className="canvas">
      <div className="toolbar">
        {heading}
        <button aria-label="Zoom out" title="Zoom out (-)" onClick={camera.zoomOut}>
          −
        </button>
        <button aria-label="Zoom in" title="Zoom in (+)" onClick={camera.zoomIn}>
          +
        </button>
        <button title="Show the whole picture (F)" onClick={camera.fit}>
          Fit
        </button>
        <button title="Return to a readable size (0)" onClick={camera.reset}>
          Reset
        </button>
      </div>
      <div
        className="board"
        role="group"
        aria-label="Picture"
        aria-description={KEYS}
        aria-busy={!camera.isFramed}
        tabIndex={0}
        onClick={onClick}
        onDoubleClick={onDoubleClick}
        onPointerLeave={() => (clicked.current = "")}
        onFocus={(event) =>
          event.target.matches(":focus-visible") && camera.reveal(holderOf(pickedBy(event))?.id ?? "")
        }
      >
        <ReactFlow
          {...shapes}
          nodeTypes={NODE_TYPES}
          edgeTypes={EDGE_TYPES}
          minZoom={0.05}
          nodesDraggable={false}
          nodesConnectable={false}
          nodesFocusable={false}
          edgesFocusable={false}
          disableKeyboardA11y
          panActivationKeyCode={null}
          zoomOnDoubleClick={false}
          onMoveEnd={(_, viewport) => camera.keep(viewport)}
          onEdgeMouseEnter={(_, edge) => setPointedAt(edge.ariaLabel ?? "")}
          onEdgeMouseLeave={() => setPointedAt("")}
        >
          <Background />
        </ReactFlow>
        {layout && camera.isFramed && <OffScreen layout={layout} onGo={camera.goTo} />}
        {instead && <p className="instead quiet">{instead}</p>}
        {pointedAt && <p className="pointed-at">{pointedAt}</p>}
      </div>
      <div className="canvas-foot">
        <p>{laidOut.error ? `The picture cannot be drawn: ${laidOut.error}` : footnote}</p>
        <p className="quiet">
          <Legend picture={picture} />
        </p>
      </div>
    </div>
  );
}

export function Canvas(props: Props) {
  return (
    <ReactFlowProvider>
      <Board {...props} />
    </ReactFlowProvider>
  );
}
