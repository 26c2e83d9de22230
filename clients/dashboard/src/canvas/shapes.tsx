// How a box and an arrow are drawn.
import { BaseEdge, Handle, Position } from "@xyflow/react";
import type { Edge, EdgeProps, Node, NodeProps, XYPosition } from "@xyflow/react";
import { piecesOf, shownParts } from "./layout";
import type { Arrow, Box, Mark } from "./picture";

export type BoxNode = Node<{ box: Box; selected?: string }, "box">;
export type ArrowEdge = Edge<{ arrow: Arrow; route: XYPosition[]; labelAt?: XYPosition }, "arrow">;

const CORNER = 6;

export function MarkView({ mark }: { mark?: Mark }) {
  return mark && <span className={`mark-word ${mark.tone}`}>{mark.text}</span>;
}

/** The canvas hears the clicks, and finds what they mean in `data-pick`. */
function BoxView({ data: { box, selected } }: NodeProps<BoxNode>) {
  const parts = shownParts(box);
  return (
    <div className={`box kind-${box.kind}`}>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <button data-pick={box.id} title={`${box.title}\n${box.detail}`} aria-pressed={selected === box.id}>
        <b>{piecesOf(box.title).flatMap((piece, index) => [<wbr key={index} />, piece])}</b>
        <span className="box-line">
          <span className="quiet">{box.detail}</span>
          <MarkView mark={box.mark} />
        </span>
      </button>
      {parts.map(({ id, title, mark }) => (
        <button key={id} className="part box-line" data-pick={id} title={title} aria-pressed={selected === id}>
          <span>{title}</span>
          <MarkView mark={mark} />
        </button>
      ))}
      {parts.length < box.parts.length && (
        <button className="part box-line" data-pick={box.id}>
          <span>{box.parts.length - parts.length} more inside</span>
        </button>
      )}
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </div>
  );
}

function pathAlong(points: XYPosition[]): string {
  const steps = points.map((point, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${point.x},${point.y}`;
    const near = (other: XYPosition) => {
      const share = Math.min(0.5, CORNER / Math.hypot(other.x - point.x, other.y - point.y));
      return `${point.x + (other.x - point.x) * share},${point.y + (other.y - point.y) * share}`;
    };
    return `L${near(before)} Q${point.x},${point.y} ${near(after)}`;
  });
  return steps.join(" ");
}

function ArrowView({ data, markerEnd }: EdgeProps<ArrowEdge>) {
  if (!data) return null;
  return (
    <BaseEdge
      path={pathAlong(data.route)}
      markerEnd={markerEnd}
      interactionWidth={8}
      label={data.arrow.label}
      labelX={data.labelAt?.x}
      labelY={data.labelAt?.y}
      labelBgPadding={[1, 0]}
    />
  );
}

export const NODE_TYPES = { box: BoxView };
export const EDGE_TYPES = { arrow: ArrowView };
