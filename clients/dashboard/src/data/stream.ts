// One stream for all tabs, since a browser allows only six connections to a host. The tab that holds a lock reads it,
// and passes on what it hears. When that tab closes, the next one gets the lock.

/** Whether what the page shows is current, or else why not. */
export type Contact = "live" | "serve-stopped" | "serve-silent" | "daemon-stopped" | "daemon-silent" | "token-refused";
export type Part = "events" | "runs" | "session" | "verdict" | "graph" | "alerts";

export interface News {
  contact: Contact;
  /** What should be loaded again. */
  changed?: Part[];
}

interface Heard {
  type: string;
  origin: string;
  data: { command?: string };
}

export const PARTS: Part[] = ["events", "runs", "session", "verdict", "graph", "alerts"];
const NAME = "proof-replay-stream";
const RETRY_MILLISECONDS = 1000;
const DAEMON: Record<string, Contact> = { answers: "live", stopped: "daemon-stopped", silent: "daemon-silent" };
const AFFECTS: Record<Part, RegExp> = {
  events: /^/,
  runs: /^(task\.|cycle\.|run\.|agent\.stopped)/,
  session: /^(task|cycle|agent|session|usage|workflow|skill)\./,
  verdict: /^((task|run|cycle|file|trial|challenge|exception|stop)\.|test\.(completed|carried)|agent\.stopped)/,
  graph: /^test\.completed/,
  alerts: /^usage\.alert/,
};

function newsOf({ type, origin, data }: Heard): News {
  const isFact = origin === "fact";
  // A command may be a check, which the verdict counts. Any other call is not worth a new verdict.
  const hasCommandEnded = isFact && /^tool\.(completed|failed)/.test(type) && Boolean(data.command);
  return {
    contact: "live",
    changed: PARTS.filter((part) => AFFECTS[part].test(type) || (part === "verdict" && hasCommandEnded)),
  };
}

/** Resolves when the stream has broken. */
function read(tell: (news: News) => void): Promise<void> {
  const source = new EventSource("/api/stream?after=now&heartbeat");
  // The daemon's first message tells that nothing is missed from then on, so all is loaded again at that point.
  let hasBegun = false;
  // The gateway gives up on a silent daemon after a while, and that does not mean that it has stopped.
  let isSilent = false;
  const on = (name: string, listener: (data: string) => void) =>
    source.addEventListener(name, (message: MessageEvent<string>) => listener(message.data));
  on("proof-event", (data) => tell(newsOf(JSON.parse(data) as Heard)));
  on("files-changed", () => {
    tell({ contact: "live", changed: hasBegun ? ["verdict", "graph"] : PARTS });
    hasBegun = true;
  });
  on("disconnected", () => {
    hasBegun = false;
    tell({ contact: isSilent ? "daemon-silent" : "daemon-stopped" });
  });
  on("heartbeat", (data) => {
    const contact = DAEMON[(JSON.parse(data) as { daemon: string }).daemon];
    isSilent = contact === "daemon-silent";
    if (contact && (hasBegun || contact !== "live")) tell({ contact });
  });
  return new Promise((broken) =>
    on("error", () => {
      source.close();
      broken();
    }),
  );
}

/** An EventSource does not say why it has failed. */
async function causeOfBreak(): Promise<Contact> {
  const response = await fetch("/icon.svg", { method: "HEAD" }).catch(() => undefined);
  return !response ? "serve-stopped" : response.status === 401 ? "token-refused" : "daemon-stopped";
}

/** Listens for as long as the page is open. */
export function followStream(hear: (news: News) => void) {
  const channel = new BroadcastChannel(NAME);
  channel.onmessage = (message: MessageEvent<News>) => hear(message.data);
  function tell(news: News) {
    channel.postMessage(news);
    hear(news);
  }
  void navigator.locks.request(NAME, async () => {
    for (;;) {
      await read(tell);
      tell({ contact: await causeOfBreak() });
      await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
    }
  });
}
