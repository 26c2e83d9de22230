import { useState } from "react";
import { call, Graph } from "../data/api";
import type { Review } from "../data/api";
import { useLiveQuery } from "../data/useLiveQuery";
import { counted } from "../shell/parts";
import { Finder } from "./Finder";
import { NodeName, Path } from "./lists";
import { useAddressOf } from "./navigation";

const FIRST_RESULTS = 30;
// The daemon counts one more than this, and gives no more.
const MOST_RESULTS = 2000;

export function Search({ revision, review }: { revision: number; review?: Review }) {
  const [text, setText] = useState("");
  const [limit, setLimit] = useState(FIRST_RESULTS);
  const addressOf = useAddressOf();
  const search = () => call(Graph.method.search, { text, limit });
  const isSearching = text.trim() !== "";
  const { data: found, error } = useLiveQuery({
    // Clearing the field changes the key, so that the next search does not begin with the old results.
    key: ["search", isSearching],
    enabled: isSearching,
    revision: `${revision} ${limit} ${text}`,
    load: search,
  });
  const nodes = found?.graph?.nodes ?? [];

  // The results on screen may still be those of fewer letters.
  async function pickFirst() {
    const first = isSearching && (await search().catch(() => undefined))?.graph?.nodes[0];
    if (first) location.hash = addressOf(first.id);
  }
  function onText(next: string) {
    setText(next);
    setLimit(FIRST_RESULTS);
  }
  return (
    <Finder label="Search the code" text={text} onText={onText} onEnter={() => void pickFirst()}>
      {error && <p className="quiet">{error}</p>}
      {found && (
        <section className="found" aria-label="Search results">
          <h3 role="status">
            {found.total > nodes.length && `${nodes.length.toLocaleString("en")} of `}
            {found.total > MOST_RESULTS ? "over 2,000 results" : counted(found.total, "result")}
          </h3>
          <ul>
            {nodes.map((node) => (
              <li key={node.id}>
                <a href={addressOf(node.id)}>
                  <NodeName node={node} review={review} />
                  <Path file={node.file} line={node.kind === "file" || node.kind === "project" ? 0 : node.line} />
                </a>
              </li>
            ))}
          </ul>
          {found.total > nodes.length && limit < MOST_RESULTS && (
            <button className="link" onClick={() => setLimit(10 * limit)}>
              Show more
            </button>
          )}
        </section>
      )}
    </Finder>
  );
}
