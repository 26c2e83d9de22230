import { useState } from "react";
import type { Contact } from "../data/stream";
import { Sentence } from "./parts";

const CAUSES: Record<Exclude<Contact, "live">, string> = {
  "serve-stopped": "`proof-replay serve` has stopped. Start it again, and the page catches up.",
  "serve-silent": "`proof-replay serve` does not answer. If it was suspended, resume it with `fg`.",
  "daemon-stopped": "The daemon has stopped. Start it with `proof-replay daemon start`, and the page catches up.",
  "daemon-silent": "The daemon does not answer. If that lasts, run `proof-replay daemon stop` and start it again.",
  "token-refused": "`proof-replay serve` has a new token, so the page needs the new address that it printed.",
};

export function OutOfTouch({ contact }: { contact: Contact }) {
  if (contact === "live") return null;
  return (
    <div className="banner" role="alert">
      <b>Disconnected, so this may be out of date.</b> <Sentence text={CAUSES[contact]} />
      {contact === "token-refused" && <NewAddress />}
    </div>
  );
}

/** The gateway trades the token for a cookie, which all tabs share, so each of them goes on where it was. */
function NewAddress() {
  const [isRefused, setRefused] = useState(false);
  const [address, setAddress] = useState("");
  async function submit() {
    const token = /token=([^&#\s]+)/.exec(address)?.[1] ?? address.trim();
    const response = await fetch(`/?${new URLSearchParams({ token })}`).catch(() => undefined);
    setRefused(!response?.ok);
  }
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        void submit();
      }}
    >
      <input
        type="search"
        aria-label="New address"
        placeholder="Paste the address"
        autoComplete="off"
        value={address}
        onChange={(event) => setAddress(event.target.value)}
      />
      <button>Connect</button>
      {isRefused && <b>That address was refused too.</b>}
    </form>
  );
}
