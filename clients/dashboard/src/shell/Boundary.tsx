import { Component, useEffect, useState } from "react";
import type { ReactNode } from "react";
import { useContact } from "../data/useLive";
import { Empty } from "./parts";

interface Props {
  /** When this changes, the children get another try. */
  retryKey?: unknown;
  children: ReactNode;
}

interface State {
  retryKey?: unknown;
  error?: string;
}

/** Keeps a view that throws, or whose code cannot be fetched, from taking the page with it. */
export class Boundary extends Component<Props, State> {
  state: State = {};

  static getDerivedStateFromError(error: unknown): State {
    return { error: String(error) };
  }

  static getDerivedStateFromProps({ retryKey }: Props, state: State): State | null {
    return retryKey === state.retryKey ? null : { retryKey, error: undefined };
  }

  render() {
    return this.state.error ? <Failed error={this.state.error} /> : this.props.children;
  }
}

function Failed({ error }: { error: string }) {
  const isLive = useContact() === "live";
  const [wasOutOfTouch, setWasOutOfTouch] = useState(false);
  if (!isLive && !wasOutOfTouch) setWasOutOfTouch(true);
  // A browser never fetches a module again that has failed once, so only a reload helps. The address keeps the place.
  useEffect(() => {
    if (isLive && wasOutOfTouch) location.reload();
  }, [isLive, wasOutOfTouch]);
  return (
    <Empty title="This view cannot be shown">
      {isLive ? (
        <>
          {error} <button onClick={() => location.reload()}>Reload</button>
        </>
      ) : (
        "It opens by itself once the page is in touch again."
      )}
    </Empty>
  );
}
