import { useEffect, useRef, useState } from "preact/hooks";
import type { Controls } from "../controls";
import type { PlacedFinding } from "../data/documents";
import { messageOf, useLoaded } from "../hooks";
import { reveal } from "../scrolling";
import { dotted, moment } from "../wording";

interface Props {
  controls: Controls;
  placed: PlacedFinding;
  /** Among those that are listed, or -1. */
  place: number;
}

function ShrinkButton({ controls, placed: { finding }, place }: Props) {
  const [busy, setBusy] = useState(false);
  const download = async (): Promise<void> => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([await controls.reader.shrunk(finding.id, place)]));
    link.download = `${finding.rule}.jsonl`;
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

export function FindingDetail({ controls, placed, place }: Props) {
  const { finding, cited } = placed;
  const element = useRef<HTMLDivElement>(null);
  // In a long match, the events are to hand well before the narrated findings are.
  const events = useLoaded(
    () => Promise.all(cited.map(({ rank }) => controls.reader.event(rank))),
    [cited],
  ).value;
  const steps = [...finding.evidence, ...(finding.related ?? [])]
    .map((evidence, index) => (evidence.text ? evidence : { ...evidence, text: events?.[index]?.text }))
    .flatMap((evidence, index) => (cited[index] ? { evidence, at: cited[index] } : []))
    .sort((a, b) => a.at.rank - b.at.rank);
  // It grows as its words arrive.
  const words = [finding.state, ...steps.map(({ evidence }) => evidence.text)].join();
  useEffect(() => reveal(element.current?.parentElement), [words]);
  return (
    <div class="detail" ref={element}>
      <ol aria-label="Evidence">
        {steps.map(({ evidence, at }) => (
          <li>
            <button aria-current={at.rank === controls.view.cursor.rank} onClick={() => controls.go(at)}>
              <small>
                {dotted(
                  `${evidence.source} #${evidence.seq}`,
                  moment(controls.reader.unit, at.time),
                  evidence.site,
                )}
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
      <ShrinkButton controls={controls} placed={placed} place={place} />
    </div>
  );
}
