import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Findings, PlacedFinding } from "../data/documents";
import { messageOf, useLatest } from "../hooks";
import type { Controls } from "../view";
import { counted, seconds } from "../wording";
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
  const steps = [...finding.evidence, ...(finding.related ?? [])]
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

export function FindingList({ controls, findings }: { controls: Controls; findings?: Findings }) {
  const latest = useLatest(controls);
  const listed = findings?.findings ?? [];
  const total = (findings?.errors ?? 0) + (findings?.warnings ?? 0);
  const summaries = useMemo(
    () =>
      listed.map((placed) => (
        <button class="summary" onClick={() => latest.current.choose(placed)}>
          <span class="heading">
            <span class={`rule ${placed.finding.severity}`} title={placed.finding.severity}>
              {placed.finding.rule}
            </span>
            <small class="clipped">
              {placed.finding.source} · {seconds(placed.place.time)}
            </small>
          </span>
          {placed.finding.message}
        </button>
      )),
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
        {findings?.problem && <Status title="The match could not be checked" detail={findings.problem} />}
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
        {listed.map((placed, place) => {
          const chosen = placed.finding.id === controls.view.finding;
          return (
            <article key={placed.finding.id} aria-current={chosen}>
              {summaries[place]}
              {chosen && <Detail controls={controls} placed={placed} place={place} />}
            </article>
          );
        })}
        {total > listed.length && (
          <p class="quiet">
            {counted(total - listed.length, "more finding")}. hindsight verify lists them all.
          </p>
        )}
      </div>
    </section>
  );
}
