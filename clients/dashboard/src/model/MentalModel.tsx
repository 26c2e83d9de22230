import { useEffect, useMemo } from "react";
import { Canvas } from "../canvas/Canvas";
import { call, Graph } from "../data/api";
import type { GetContentsResponse, Node, Review } from "../data/api";
import { select, usePlace } from "../data/place";
import { useLiveQuery } from "../data/useLiveQuery";
import { Waiting } from "../shell/parts";
import { Details } from "./Details";
import { follow, lastingId, whyGone } from "./following";
import type { Followed } from "./following";
import { Nodes } from "./lists";
import { LeftOut, openedIn, setOpened, ShownPicture, useAddressOf, useKey } from "./navigation";
import { contentsDrawing, isCap, neighbourhoodDrawing } from "./pictures";
import { relationsOf } from "./relations";
import type { Relations } from "./relations";
import { Search } from "./Search";
import { nameOf } from "./words";

/** A place shows what it holds. Any other node is shown among its neighbours. */
interface Scene {
  // Undefined for the map of all projects.
  subject?: Followed & { id: string };
  contents?: GetContentsResponse;
  expanded: Relations[];
  // The new id of each opened node that was renamed.
  renamed: Map<string, string>;
}

function isPlace(id: string): boolean {
  return /^(project:|folder:|file:|\.\/)/.test(id);
}

async function loadScene(ids: string[], revision: number): Promise<Scene> {
  if (!ids.length) {
    const contents = await call(Graph.method.getContents, {});
    const [only, ...others] = contents.graph?.nodes ?? [];
    return only && !others.length ? loadScene([only.id], revision) : { contents, expanded: [], renamed: new Map() };
  }
  const found = await Promise.all(ids.map(async (id) => ({ id, ...(await follow(id)) })));
  const renamed = new Map(found.flatMap(({ id, node, was }) => (node && was?.id === id ? [[id, node.id]] : [])));
  const [subject] = found;
  if (subject?.node && isPlace(subject.id)) {
    return { subject, contents: await call(Graph.method.getContents, { target: subject.id }), expanded: [], renamed };
  }
  const present = subject?.node ? found.flatMap(({ node }) => node ?? []) : [];
  return { subject, expanded: await Promise.all(present.map((node) => relationsOf(node, revision))), renamed };
}

function Trail({ nodes }: { nodes: Node[] }) {
  const addressOf = useAddressOf();
  return (
    <nav className="trail" aria-label="Way back">
      <a href={addressOf()}>Overview</a>
      {nodes.map((node, index) => (
        <a
          key={node.id}
          href={addressOf(node.id)}
          title={nameOf(node)}
          aria-current={index === nodes.length - 1 && "location"}
        >
          {node.kind === "folder" ? node.label : nameOf(node)}
        </a>
      ))}
    </nav>
  );
}

export default function MentalModel({ revision, review }: { revision: number; review?: Review }) {
  const { open, node: selected } = usePlace();
  const addressOf = useAddressOf();
  const opened = useMemo(() => openedIn(open), [open]);
  const ids = opened.filter((id) => !isCap(id));
  const query = useLiveQuery({
    key: ["scene"],
    revision: `${revision} ${ids.join()}`,
    load: () => loadScene(ids, revision),
  });
  const scene = query.data;
  const picture = useMemo(() => {
    if (!scene) return undefined;
    const timesOpened = (cap: string) => opened.filter((id) => id === cap).length;
    const drawing = scene.contents
      ? contentsDrawing(scene.contents, timesOpened, review)
      : neighbourhoodDrawing(scene.expanded, timesOpened, review);
    const address = scene.subject?.node?.id ?? scene.subject?.id ?? "";
    return { ...drawing, subject: lastingId(address), address };
  }, [scene, opened, review]);
  useEffect(() => {
    if (opened.some((id) => scene?.renamed.has(id))) setOpened(opened.map((id) => scene?.renamed.get(id) ?? id));
  }, [scene, opened]);
  useKey("Escape", () => select({ node: undefined }));
  if (!scene || !picture) return <Waiting query={query} />;

  const { subject, contents } = scene;
  const expandsInPlace = (id: string) => !contents && !isPlace(id);
  function onOpen(id: string) {
    if (isCap(id)) setOpened([...opened, id]);
    else if (!expandsInPlace(id)) location.hash = addressOf(id);
    else if (id !== subject?.id) setOpened(ids.includes(id) ? opened.filter((own) => own !== id) : [...opened, id]);
  }
  const shownId = selected ?? subject?.id;
  const actions = selected && selected !== subject?.id && (
    <>
      {expandsInPlace(selected) && (
        <button onClick={() => onOpen(selected)}>{ids.includes(selected) ? "Fold" : "Expand here"}</button>
      )}
      <a className="button" href={addressOf(selected)}>
        Open
      </a>
      <button onClick={() => select({ node: undefined })}>Clear focus</button>
    </>
  );
  const footnote = (
    <>
      <LeftOut drawing={picture} which="best connected" />
      {contents?.graph?.truncated && "Imports are drawn for up to 1,500 files: open a folder. "}
      {picture.boxes.length > 0 && !picture.leftOut && !picture.implied && (
        <span className="quiet">Double-click a box, or press Enter twice, to {contents ? "open" : "expand"} it.</span>
      )}
    </>
  );
  return (
    <ShownPicture value={picture}>
      <div className="model">
        <Canvas
          picture={picture}
          selected={selected}
          onSelect={(node) => select({ node })}
          onOpen={onOpen}
          heading={<Trail nodes={[...(subject?.trail ?? []), ...(subject?.node ? [subject.node] : [])]} />}
          footnote={query.error ?? footnote}
          whyEmpty={contents ? "There is no function, class or data model here." : whyGone(subject?.was)}
        />
        <aside aria-label="Code">
          <Search revision={revision} review={review} />
          {shownId ? (
            <Details id={shownId} revision={revision} review={review} subject={subject} actions={actions} />
          ) : (
            <section className="details" aria-label="Details">
              <Nodes title="Projects" nodes={contents?.graph?.nodes ?? []} most={30} />
            </section>
          )}
        </aside>
      </div>
    </ShownPicture>
  );
}
