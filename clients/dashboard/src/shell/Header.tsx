import type { ReactNode } from "react";
import type { RunSummary, Tokens, Verdict } from "../data/api";
import { linkTo, usePlace } from "../data/place";
import { useContact } from "../data/useLive";
import type { Answer } from "../data/useLiveQuery";
import type { Reviewed } from "../data/useReview";
import { OutOfTouch } from "./OutOfTouch";
import { Badge, Caveats, counted, Headline, Sentence, timeOf, toneOf } from "./parts";

interface Props {
  run?: RunSummary;
  reviewed: Answer<Reviewed>;
  tokens?: Tokens;
  children: ReactNode;
}

export function Header({ run, reviewed: { data, error, isOutdated }, tokens, children }: Props) {
  const contact = useContact();
  const [review, verdict] = [data?.review, data?.review.report?.verdict];
  const isOvertaken = Boolean(review?.changedSinceClosing.length) && !data?.onFilesNow;
  const isLost = contact !== "live" || error !== undefined;
  const doubt = [isLost && "not live", isOvertaken && "when it closed"].find(Boolean);
  const moment = doubt ?? (data?.atSeq ? `at event ${data.atSeq}` : "");
  const isImported = run?.provider === "imported";
  return (
    <header>
      <div className="run">
        <div className="headline">
          <span role="status" aria-label="Verdict" aria-busy={isOutdated} className={doubt ? "past" : ""}>
            {isImported && <Badge tone="plain">NO VERDICT</Badge>}
            {review?.isUnconfirmed ? (
              <Badge tone="plain">CHECKING</Badge>
            ) : (
              verdict && <Headline verdict={verdict} />
            )}{" "}
            {verdict && moment && <b className="doubt">{moment}</b>}
          </span>
          <h1 title={verdict?.prompt}>{run?.prompt ?? "Proof Replay"}</h1>
          {verdict && <Caveats verdict={verdict} />}
          {review?.stop && review.stop !== "allowed" && <Badge tone={toneOf(review.stop)}>stop {review.stop}</Badge>}
        </div>
        <p className="next">{data && verdict && <Outlook reviewed={data} verdict={verdict} />}</p>
      </div>
      {tokens && run?.provider !== "manual" && !isImported && <TokenCounts tokens={tokens} />}
      {children}
      <OutOfTouch contact={contact} />
      {data && error && contact === "live" && (
        <p className="banner" role="alert">
          <b>The verdict could not be renewed:</b> <Sentence text={error} />
        </p>
      )}
    </header>
  );
}

function TokenCounts({ tokens }: { tokens: Tokens }) {
  const counts = {
    Input: tokens.inputTokens,
    Output: tokens.outputTokens,
    Cache: tokens.cacheCreationInputTokens + tokens.cacheReadInputTokens,
    Total: tokens.totalTokens,
  };
  return (
    <dl className="tokens" title="The session's tokens">
      {Object.entries(counts).map(([name, count]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{count.toLocaleString("en")}</dd>
        </div>
      ))}
    </dl>
  );
}

/** What is left to do, after saying which files that is about. */
function Outlook({ reviewed: { review, onFilesNow }, verdict }: { reviewed: Reviewed; verdict: Verdict }) {
  const { view } = usePlace();
  const changed = review.changedSinceClosing.length;
  const link = (at?: string) => linkTo({ view, run: verdict.runId, at });
  if (review.isUnconfirmed) return "A first look found nothing missing. The files and the record are being checked.";
  if (verdict.neutral && !onFilesNow) return "This cycle changed no code, so there is nothing to prove.";
  if (changed && !onFilesNow) {
    return (
      <>
        <b>Closed</b> at {timeOf(review.closedAt)}, and {counted(changed, "file")} {changed === 1 ? "has" : "have"}{" "}
        changed since. <a href={link("now")}>Judge the files as they are now</a>
      </>
    );
  }
  return (
    <>
      {review.closedAt && (
        <>
          <b>Closed</b> at {timeOf(review.closedAt)}
          {changed > 0 && (
            <>
              , and judged on the files as they are now (<a href={link()}>see it as it closed</a>)
            </>
          )}
          .{" "}
        </>
      )}
      {verdict.nextStep && <b>Next: </b>}
      <Sentence text={verdict.nextStep ?? conclusion(verdict)} />
    </>
  );
}

function conclusion({ exceptions, loweredPolicy, neutral }: Verdict): string {
  const [first, ...others] = exceptions;
  if (neutral) return "This cycle changed no code, so there is nothing to prove.";
  if (first) return `It passes by an exception: ${first}${others.length ? `, and ${others.length} more` : ""}`;
  if (loweredPolicy.length) return `It passes a policy that asks for less: ${loweredPolicy.join(", ")}.`;
  return "Every required check has passed.";
}
