import { memo, useEffect, useRef, useState } from "react";
import type { ReviewedFile } from "../data/api";
import type { FileChange } from "./change";
import { FileDiff, Placeholder } from "./FileDiff";
import type { Target } from "./FileDiff";
import { CountBadges } from "./notes";

interface Props {
  change: FileChange;
  startsOpen: boolean;
  /** It is known to be on screen, so its lines need not wait for a frame to show that. */
  isFirst: boolean;
  target?: Target;
}

export function LineCounts({ file: { added, removed } }: { file: ReviewedFile }) {
  const counts = [added > 0 && `+${added.toLocaleString("en")}`, removed > 0 && `−${removed.toLocaleString("en")}`];
  return <span className="quiet line-counts">{counts.filter(Boolean).join(" ")}</span>;
}

export function describe({ kind, change, oldPath, isOthers }: ReviewedFile): string {
  const words = [kind !== "source" && kind, oldPath ? `renamed from ${oldPath}` : change !== "modified" && change];
  return [...words, isOthers && "someone else's change, left out"].filter(Boolean).join(", ");
}

/** Its lines are loaded once it is open and near the screen. */
export const FileCard = memo(function FileCard({ change, startsOpen, isFirst, target }: Props) {
  const { file, counts } = change;
  const card = useRef<HTMLElement>(null);
  const [chosen, choose] = useState<boolean>();
  const [wasNear, setWasNear] = useState(isFirst);
  // Once it has been open, it stays so, even if a test run leaves nothing in it to attend to.
  if (startsOpen && chosen === undefined) choose(true);
  useEffect(() => {
    const options = { root: card.current?.closest(".cards"), rootMargin: "600px" };
    const observer = new IntersectionObserver(
      (seen) => seen.some((own) => own.isIntersecting) && setWasNear(true),
      options,
    );
    if (card.current) observer.observe(card.current);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    if (!target) return;
    choose(true);
    if (!card.current?.querySelector('[aria-current="location"]')) card.current?.scrollIntoView({ block: "start" });
  }, [target]);
  return (
    <section className="file" ref={card} data-path={file.path}>
      <h3>
        <button aria-expanded={Boolean(chosen)} onClick={() => choose(!chosen)}>
          <span className="path">
            <b>{file.path}</b> <span className="quiet">{describe(file)}</span>
          </span>
          <CountBadges counts={counts} />
          <LineCounts file={file} />
        </button>
      </h3>
      {file.remark && <p className="note quiet">{file.remark}</p>}
      {chosen && (wasNear || target ? <FileDiff change={change} target={target} /> : <Placeholder />)}
    </section>
  );
});
