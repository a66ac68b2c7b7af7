import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Findings, PlacedFinding } from "../data/documents";
import { messageOf, useLatest, useLoaded } from "../hooks";
import type { Controls } from "../view";
import { counted, numeral, seconds } from "../wording";
import { Status } from "./status";

function ShrinkButton({ controls, place, rule }: { controls: Controls; place: number; rule: string }) {
  const [busy, setBusy] = useState(false);
  const download = async (): Promise<void> => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([await controls.reader.shrunk(place)]));
    link.download = `${rule}.jsonl`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  };
  if (!controls.reader.canShrink(place)) {
    return (
      <p class="quiet">
        This finding's shrunk trace is not in the file. hindsight shrink makes it from the recording.
      </p>
    );
  }
  const start = (): void => {
    setBusy(true);
    download()
      .catch((error) => controls.change({ notice: messageOf(error) }))
      .finally(() => setBusy(false));
  };
  return (
    <button disabled={busy} onClick={start}>
      {busy ? "Shrinking…" : "Download shrunk trace"}
    </button>
  );
}

function Detail({ controls, placed, place }: { controls: Controls; placed: PlacedFinding; place: number }) {
  const { finding, cited } = placed;
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => element.current?.parentElement?.scrollIntoView({ block: "nearest" }), []);
  // In a long match, the events are to hand well before the narrated findings are.
  const events = useLoaded(
    () => Promise.all(cited.map(({ rank }) => controls.reader.event(rank))),
    [cited],
  ).value;
  const steps = [...finding.evidence, ...(finding.related ?? [])]
    .map((evidence, index) => (evidence.text ? evidence : { ...evidence, text: events?.[index]?.text }))
    .flatMap((evidence, index) => (cited[index] ? { evidence, at: cited[index] } : []))
    .sort((a, b) => a.at.rank - b.at.rank);
  return (
    <div class="detail" ref={element}>
      <ol aria-label="Evidence">
        {steps.map(({ evidence, at }) => (
          <li>
            <button aria-current={at.rank === controls.view.cursor.rank} onClick={() => controls.go(at)}>
              <small>
                {evidence.source} #{evidence.seq} · {seconds(at.time)}
                {evidence.site && ` · ${evidence.site}`}
              </small>
              {evidence.text}
              {evidence.change && <span class="change">{evidence.change}</span>}
            </button>
          </li>
        ))}
      </ol>
      {finding.state && <p class="harm">{finding.state}</p>}
      {Boolean(finding.fields?.length) && (
        <p>
          <b>Fields:</b> {finding.fields?.join(", ")}
        </p>
      )}
      <p>
        <b>Likely cause:</b> {finding.cause}
      </p>
      <p>
        <b>Fix:</b> {finding.help}
      </p>
      <ShrinkButton controls={controls} place={place} rule={finding.rule} />
    </div>
  );
}

interface FindingProps {
  placed: PlacedFinding;
  choose: (placed: PlacedFinding) => void;
  /** Its detail, if it is the chosen one. */
  children?: ComponentChildren;
}

function Finding({ placed, choose, children }: FindingProps) {
  const { finding, place } = placed;
  return (
    <article aria-current={children !== undefined}>
      <button class="summary" onClick={() => choose(placed)}>
        <span class="heading">
          <span class={`rule ${finding.severity}`} title={finding.severity}>
            {finding.rule}
          </span>
          <small class="clipped">
            {finding.source} · {seconds(place.time)}
          </small>
        </span>
        {finding.message}
        {Boolean(finding.repeats) && (
          <span class="quiet"> (and {numeral(finding.repeats ?? 0)} more like it)</span>
        )}
      </button>
      {children}
    </article>
  );
}

export function FindingList({ controls, findings }: { controls: Controls; findings?: Findings }) {
  const latest = useLatest(controls);
  const listed = findings?.findings ?? [];
  const total = (findings?.errors ?? 0) + (findings?.warnings ?? 0);
  const choose = (placed: PlacedFinding): void => latest.current.choose(placed);
  // There may be hundreds, and a step changes none but the chosen one.
  const closed = useMemo(
    () => listed.map((placed) => <Finding key={placed.finding.id} placed={placed} choose={choose} />),
    [findings],
  );
  return (
    <section class="findings" aria-label="Findings">
      <h2>
        Findings{" "}
        <span class="quiet">
          {total > 0 &&
            `${counted(findings?.errors ?? 0, "error")}, ${counted(findings?.warnings ?? 0, "warning")}`}
        </span>
      </h2>
      <div class="scrolls">
        {!findings && <Status busy title="Checking the match" />}
        {findings?.problem && (
          <Status failed title="The match could not be checked" detail={findings.problem} />
        )}
        {findings && !findings.problem && total === 0 && (
          <Status
            title="No findings"
            detail={
              findings.verdict === "clean"
                ? "No rule was broken."
                : "No rule was broken in what was recorded."
            }
          />
        )}
        {listed.map((placed, place) =>
          placed.finding.id === controls.view.finding ? (
            <Finding key={placed.finding.id} placed={placed} choose={choose}>
              <Detail controls={controls} placed={placed} place={place} />
            </Finding>
          ) : (
            closed[place]
          ),
        )}
        {total > listed.length && (
          <p class="quiet">
            {counted(total - listed.length, "more finding")}. hindsight verify lists them all.
          </p>
        )}
      </div>
    </section>
  );
}
