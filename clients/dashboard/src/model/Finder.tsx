import { useRef } from "react";
import type { KeyboardEvent, ReactNode } from "react";
import { useKey } from "./navigation";

interface Props {
  label: string;
  text: string;
  onText: (text: string) => void;
  // What Enter does in the field.
  onEnter: () => void;
  // The links to choose from.
  children: ReactNode;
}

/** A search field above its results. `/` goes to the field, the arrow keys go through the results, and Escape clears it. */
export function Finder({ label, text, onText, onEnter, children }: Props) {
  const field = useRef<HTMLInputElement>(null);
  useKey("Escape", () => {
    onText("");
    // The keys for the picture do not work in a field.
    field.current?.blur();
  });
  useKey("/", (event) => {
    if (event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    field.current?.select();
  });
  function onKeyDown(event: KeyboardEvent<HTMLElement>) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter" && event.target === field.current) onEnter();
    if (!step) return;
    event.preventDefault();
    const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("input, a, button")];
    stops[stops.indexOf(event.target as HTMLElement) + step]?.focus();
  }
  return (
    <div className="finder" onKeyDown={onKeyDown}>
      <input
        ref={field}
        type="search"
        aria-label={label}
        aria-keyshortcuts="/"
        placeholder={`${label}  ( / )`}
        value={text}
        onChange={(event) => onText(event.target.value)}
      />
      {children}
    </div>
  );
}
