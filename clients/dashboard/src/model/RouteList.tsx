import { useEffect, useRef, useState } from "react";
import type { Node } from "../data/api";
import { counted, Some } from "../shell/parts";
import { Finder } from "./Finder";
import { useAddressOf } from "./navigation";
import { routeKind } from "./words";

export interface Listed {
  route: Node;
  // What tells a mount from others of its path: its routers or its middleware.
  note: string;
}

const KINDS = ["endpoint", "page", "mount"] as const;
const MOST_LISTED = 200;

export function inOrder(routes: Listed[]): Listed[] {
  return KINDS.flatMap((kind) => routes.filter(({ route }) => routeKind(route) === kind));
}

export function RouteLabel({ route }: { route: Node }) {
  const [method = "", ...path] = route.label.split(" ");
  return (
    <span className="route-label">
      <span className={`method method-${method.toLowerCase()}`}>{method}</span>{" "}
      <span>
        {path
          .join(" ")
          .split(/(?=\/)/)
          .flatMap((segment, index) => [<wbr key={index} />, segment])}
      </span>
    </span>
  );
}

export function RouteList({ routes, chosen }: { routes: Listed[]; chosen?: string }) {
  const [text, setText] = useState("");
  const addressOf = useAddressOf();
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    list.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }, [chosen]);
  const words = text.toLowerCase().split(/\s+/);
  const matching = routes.filter(({ route, note }) =>
    words.every((word) => `${route.label} ${route.file} ${note}`.toLowerCase().includes(word)),
  );
  const count = (among: Listed[], kind: string) => among.filter(({ route }) => routeKind(route) === kind);
  function pickFirst() {
    const named = matching.find(({ route }) => route.label.toLowerCase() === words.join(" ").trim());
    const first = named ?? matching[0];
    if (first) location.hash = addressOf(first.route.id);
  }
  return (
    <Finder label="Filter the routes" text={text} onText={setText} onEnter={pickFirst}>
      <p className="tally" role="status">
        {KINDS.filter((kind) => count(routes, kind).length)
          .map((kind) => counted(count(routes, kind).length, kind))
          .join(", ")}
        {matching.length < routes.length && ` · ${matching.length} shown`}
      </p>
      <div className="found route-list" ref={list}>
        {KINDS.map((kind) => {
          const own = count(matching, kind);
          const most = Math.max(MOST_LISTED, 1 + own.findIndex(({ route }) => route.id === chosen));
          return (
            own.length > 0 && (
              <section key={kind} aria-label={`${kind}s`}>
                {kind !== "endpoint" && <h3>{kind === "mount" ? "Mounts and middleware" : "Pages"}</h3>}
                <Some most={most}>
                  {own.map(({ route, note }) => (
                    <a
                      key={route.id}
                      href={addressOf(route.id)}
                      title={`${route.file}:${route.line}`}
                      aria-current={route.id === chosen}
                    >
                      <RouteLabel route={route} />
                      {note && <span className="quiet">{note}</span>}
                    </a>
                  ))}
                </Some>
              </section>
            )
          );
        })}
      </div>
    </Finder>
  );
}
