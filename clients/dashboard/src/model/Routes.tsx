import { useEffect, useMemo } from "react";
import { Canvas } from "../canvas/Canvas";
import { call, Graph } from "../data/api";
import type { Review } from "../data/api";
import { select, usePlace } from "../data/place";
import { useLiveQuery } from "../data/useLiveQuery";
import { Empty, Waiting } from "../shell/parts";
import { Details } from "./Details";
import { follow, lastingId, whyGone } from "./following";
import { LeftOut, openedIn, ShownPicture, useAddressOf, useKey } from "./navigation";
import { downstreamDrawing } from "./pictures";
import { linksOf } from "./relations";
import { inOrder, RouteLabel, RouteList } from "./RouteList";
import type { Listed } from "./RouteList";
import { nameOf, routeKind } from "./words";

async function loadRoutes(): Promise<Listed[]> {
  const { graph } = await call(Graph.method.listRoutes, {});
  const routes = graph?.nodes.filter((node) => node.kind === "route") ?? [];
  const mounted = linksOf(graph).filter(({ from }) => routeKind(from) === "mount");
  const uses = new Map<string, number>();
  for (const { label } of routes) uses.set(label, (uses.get(label) ?? 0) + 1);
  const listed = routes.map((route) => {
    const isMount = routeKind(route) === "mount";
    const handlers = isMount ? mounted.filter(({ from }) => from === route).map(({ to }) => nameOf(to)) : [];
    const note = [...handlers, route.role].filter(Boolean).join(", ");
    return { route, note: note || (uses.get(route.label) === 1 ? "" : `${route.file}:${route.line}`) };
  });
  return inOrder(listed);
}

async function loadRoute(id: string) {
  const followed = await follow(id);
  const graph = followed.node && (await call(Graph.method.getDownstream, { target: followed.node.id })).graph;
  return { ...followed, id, graph };
}

export default function Routes({ revision, review }: { revision: number; review?: Review }) {
  const { route: wanted, node: selected, open } = usePlace();
  const addressOf = useAddressOf();
  const listed = useLiveQuery({ key: ["routes"], revision, load: loadRoutes });
  const query = useLiveQuery({
    key: ["route", wanted !== undefined],
    enabled: wanted !== undefined,
    revision: `${revision} ${wanted}`,
    load: () => loadRoute(wanted ?? ""),
  });
  const shown = query.data;
  // The first route is put into the address, so that a new one before it does not take its place.
  const next = wanted ? shown?.id === wanted && shown.node?.id : listed.data?.[0]?.route.id;
  useEffect(() => {
    if (next && next !== wanted) select({ route: next });
  }, [next, wanted]);
  const picture = useMemo(() => {
    const timesOpened = (cap: string) => openedIn(open).filter((id) => id === cap).length;
    if (!shown) return undefined;
    const address = shown.node?.id ?? shown.id;
    return { ...downstreamDrawing(shown.graph, timesOpened, review), subject: lastingId(address), address };
  }, [shown, open, review]);
  useKey("Escape", () => select({ node: undefined }));

  if (!listed.data) return <Waiting query={listed} />;
  if (!listed.data.length && !wanted) {
    return (
      <Empty title="No routes">
        Routes from Express, Fastify, Hono, NestJS, React Router, Next.js, Nuxt and SvelteKit appear here.
      </Empty>
    );
  }
  const actions = selected && selected !== wanted && (
    <>
      <a className="button" href={addressOf(selected)}>
        Open
      </a>
      <button onClick={() => select({ node: undefined })}>Clear focus</button>
    </>
  );
  return (
    <ShownPicture value={picture}>
      <div className={`model routes ${selected ? "has-selection" : ""}`}>
        {picture ? (
          <Canvas
            picture={picture}
            selected={selected}
            onSelect={(node) => select({ node })}
            onOpen={(id) => (location.hash = addressOf(id))}
            heading={<h2 className="trail">{shown?.node && <RouteLabel route={shown.node} />}</h2>}
            whyEmpty={whyGone(shown?.was)}
            footnote={
              query.error ?? (
                <>
                  <LeftOut drawing={picture} which="nearest" />
                  {shown?.graph?.truncated && "The search stopped at 2,000 nodes."}
                </>
              )
            }
          />
        ) : (
          <Waiting query={query} />
        )}
        <aside aria-label="Routes">
          <RouteList routes={listed.data} chosen={wanted} />
          {wanted && (
            <Details id={selected ?? wanted} revision={revision} review={review} subject={shown} actions={actions} />
          )}
        </aside>
      </div>
    </ShownPicture>
  );
}
