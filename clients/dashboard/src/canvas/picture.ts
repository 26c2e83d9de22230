// What a canvas shows, whichever view made it.
export interface Mark {
  text: string;
  tone: "good" | "bad" | "warn" | "plain";
}

/** Something that a box contains. It is drawn inside the box, so that it cannot be taken for a call. */
export interface Part {
  id: string;
  title: string;
  mark?: Mark;
}

export interface Box {
  id: string;
  // A box of the kind `more` stands for others, and opens on one click.
  kind: string;
  title: string;
  detail: string;
  mark?: Mark;
  parts: Part[];
}

export interface Arrow {
  source: string;
  target: string;
  kind: string;
  label: string;
  // What it means and what it rests on, shown while it is pointed at.
  grounds: string;
}

export type Direction = "RIGHT" | "DOWN";

export interface Picture {
  // Pan and zoom are kept for as long as this stays the same, as it does through a rename.
  subject: string;
  // What a reload will know the subject by.
  address: string;
  // The most useful box comes first.
  boxes: Box[];
  arrows: Arrow[];
  // The ways in which its arrows may run, the best first.
  directions: [Direction, ...Direction[]];
}

export function boxWith(picture: Picture, id: string | undefined): Box | undefined {
  return picture.boxes.find((box) => box.id === id || box.parts.some((part) => part.id === id));
}

/** Everything that can be reached from a box by following arrows forwards, or by following them backwards. */
export function pathThrough(id: string, arrows: Arrow[]): Set<string> {
  function reach(from: "source" | "target", to: "source" | "target") {
    const next = new Map<string, string[]>();
    for (const arrow of arrows) next.set(arrow[from], [...(next.get(arrow[from]) ?? []), arrow[to]]);
    const reached = new Set([id]);
    for (const own of reached) for (const other of next.get(own) ?? []) reached.add(other);
    return reached;
  }
  return new Set([...reach("source", "target"), ...reach("target", "source")]);
}
