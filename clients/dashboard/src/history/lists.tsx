import { useState } from "react";
import type { ReactNode } from "react";
import { Some } from "../shell/parts";

export function Listing({ title, lines }: { title: string; lines: string[] }) {
  if (!lines.length) return null;
  return (
    <section aria-label={title}>
      <h3>
        {title} <span className="quiet">{lines.length}</span>
      </h3>
      <Some most={10}>
        {lines.map((line, index) => (
          <p key={index}>{line}</p>
        ))}
      </Some>
    </section>
  );
}

/** Its content is made only while it is open, and so loads nothing before. */
export function Fold({
  summary,
  startsOpen,
  children,
}: {
  summary: ReactNode;
  startsOpen?: boolean;
  children: ReactNode;
}) {
  const [isOpen, setOpen] = useState(Boolean(startsOpen));
  return (
    <details className="folding" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && children}
    </details>
  );
}
