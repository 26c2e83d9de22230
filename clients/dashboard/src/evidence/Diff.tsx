import { useState } from "react";
import { Code, counted } from "../shell/parts";

const PAGE = 1000;

export function UnifiedDiff({ text }: { text: string }) {
  const [most, setMost] = useState(PAGE);
  const lines = text.split("\n");
  return (
    <Code>
      {lines.slice(0, most).map((line, index) => (
        <div key={index} className={line.startsWith("+") ? "added" : line.startsWith("-") ? "removed" : undefined}>
          {line}
        </div>
      ))}
      {lines.length > most && (
        <button className="link" onClick={() => setMost(most * 4)}>
          {counted(lines.length - most, "more line")}
        </button>
      )}
    </Code>
  );
}
