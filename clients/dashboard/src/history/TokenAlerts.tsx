import { useEffect, useState } from "react";
import { call, Sessions } from "../data/api";
import type { TokenAlarm } from "../data/api";
import { linkTo } from "../data/place";
import { useLiveQuery } from "../data/useLiveQuery";
import { counted, Some } from "../shell/parts";
import { choose, useChoices } from "./alarmChoices";
import { dayAndTimeOf, originOf } from "./words";

const SHOWN_ALARMS = 3;

const idOf = (alarm: TokenAlarm) => alarm.alert?.eventId ?? "";
const isSpike = (alarm: TokenAlarm) => alarm.alert?.kind === "turn-spike";

function wordsFor(alarm: TokenAlarm): string {
  const [tokens, threshold] = [alarm.alert?.tokens, alarm.alert?.threshold].map((own) => own?.toLocaleString("en"));
  if (!isSpike(alarm)) return `The session passed ${threshold} tokens, with ${tokens}.`;
  if (alarm.count === 1) return `One turn used ${tokens} tokens, past ${threshold}.`;
  return `${counted(alarm.count, "turn")} have passed ${threshold} tokens. The last used ${tokens}.`;
}

function isAllowed(): boolean {
  return "Notification" in window && Notification.permission === "granted";
}

function notifyOf(alarm: TokenAlarm) {
  // With one tag, a session's spikes replace each other, and so do the copies that several tabs send.
  new Notification(`Proof Replay: ${alarm.run?.sessionTitle}`, {
    body: wordsFor(alarm),
    tag: `${alarm.run?.sessionId} ${alarm.alert?.kind}`,
    requireInteraction: !isSpike(alarm),
  });
}

export function TokenAlerts({ revision }: { revision: number }) {
  const { isEnabled, fired, dismissed } = useChoices();
  const [mayNotify, setMayNotify] = useState(isAllowed);
  const [testResult, setTestResult] = useState("");
  const { data } = useLiveQuery({ key: ["alarms"], revision, load: () => call(Sessions.method.listAlarms, {}) });
  const isDismissed = new Set(dismissed);
  const standing = (data?.alarms ?? []).filter((alarm) => !isDismissed.has(idOf(alarm)));
  // Spikes may come every turn, and must not push a session's own alarm out of view.
  const alarms = [...standing.filter((alarm) => !isSpike(alarm)), ...standing.filter(isSpike)];

  useEffect(() => {
    const hasFired = new Set(fired);
    const due = isEnabled && mayNotify ? alarms.filter((alarm) => !hasFired.has(idOf(alarm))) : [];
    if (!due.length) return;
    choose((old) => ({ fired: [...old.fired, ...due.map(idOf)] }));
    due.slice(0, SHOWN_ALARMS).forEach(notifyOf);
  });

  async function toggle() {
    // First, since the browser's question may never be answered, and the page's own alarms do not need it.
    choose(() => ({ isEnabled: !isEnabled }));
    if (!isEnabled && "Notification" in window) await Notification.requestPermission();
    setMayNotify(isAllowed());
  }
  function test() {
    if (isAllowed()) new Notification("Proof Replay", { body: "This is a test alert." });
    setTestResult(
      isAllowed() ? "a notification was sent." : "notifications are not allowed, so alerts show only here.",
    );
  }
  const dismiss = (some: TokenAlarm[]) => choose((old) => ({ dismissed: [...old.dismissed, ...some.map(idOf)] }));

  return (
    <>
      <div className="alerts">
        <button onClick={() => void toggle()}>
          {isEnabled ? "Disable" : "Enable"} token alerts
          {!isEnabled && alarms.length > 0 && ` (${alarms.length} raised)`}
        </button>
        {isEnabled && <button onClick={test}>Test alert</button>}
      </div>
      {isEnabled && (alarms.length > 0 || testResult) && (
        <div className="alarms" role="alert" aria-label="Token alarms">
          <Some most={SHOWN_ALARMS}>
            {alarms.map((alarm) => (
              <p key={`${alarm.run?.sessionId} ${alarm.alert?.kind}`} className={isSpike(alarm) ? "spike" : undefined}>
                <b>{wordsFor(alarm)}</b>
                <a href={linkTo({ view: "scenario", run: alarm.run?.runId })}>{alarm.run?.sessionTitle}</a>
                <span className="quiet">
                  {alarm.run && originOf(alarm.run)} · {alarm.alert && dayAndTimeOf(alarm.alert.raisedAt)}
                </span>
                <button onClick={() => dismiss([alarm])}>Dismiss</button>
              </p>
            ))}
          </Some>
          {alarms.length > 1 && (
            <button className="link" onClick={() => dismiss(alarms)}>
              Dismiss all {alarms.length}
            </button>
          )}
          {testResult && (
            <p className="spike">
              <b>Test alert: {testResult}</b>
              <button onClick={() => setTestResult("")}>Dismiss</button>
            </p>
          )}
        </div>
      )}
    </>
  );
}
