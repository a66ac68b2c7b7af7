import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Controls } from "../controls";
import type { Leaf, Place } from "../data/documents";
import { likeliestMatch, PARTS, runsAt, type Run } from "../data/runs";
import { useLoaded } from "../hooks";
import { reveal } from "../scrolling";
import { Status } from "./status";

const DEEDS = { advance: "simulated", rollback: "replayed", replay: "replayed", confirmation: "confirmed" };

function PartRows({ part, sides }: { part: string; sides: (Leaf[] | undefined)[] }) {
  const bySide = sides.map((leaves) => leaves && new Map(leaves.map((leaf) => [leaf[0], leaf])));
  const rows = [...new Set(bySide.flatMap((leaves) => [...(leaves?.keys() ?? [])]))].map((path) => {
    const digests = new Set(bySide.flatMap((leaves) => (leaves ? [leaves.get(path)?.[2]] : [])));
    return (
      <tr class={digests.size > 1 ? "differs" : ""} data-field={`${part} ${path}`.trim()}>
        <th>
          <span class="quiet">{part}</span> {path}
        </th>
        {bySide.map((leaves) => (
          <td>{leaves?.get(path)?.[1] ?? <span class="quiet">–</span>}</td>
        ))}
      </tr>
    );
  });
  return <tbody>{rows}</tbody>;
}

/** The tick at the cursor, beside another run of the same tick. Two sides are never at one tick at one time. */
export function TickPanel({
  controls: { reader, view },
  evidence,
}: {
  controls: Controls;
  evidence: Place[];
}) {
  const { rank } = view.cursor;
  const [chosen, setChosen] = useState<{ at: number; rank: number }>();
  const { value, error } = useLoaded(
    async () => ({ rank, runs: await runsAt(reader, rank, evidence) }),
    [reader, rank, evidence],
  );
  const slice = reader.sliceOf(rank);
  useEffect(() => {
    for (const neighbour of [slice - 1, slice + 1]) reader.prefetch("states", neighbour);
  }, [reader, slice]);

  // The rows that fit may all be equal, which would look like agreement.
  const rows = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    reveal(rows.current?.querySelector(".differs"));
  }, [value?.runs?.own.event.rank, evidence, chosen]);

  const runs = value?.runs;
  if (!runs) {
    return (
      <section class="card state" aria-label="Tick" data-rank={value?.rank}>
        <Status
          busy={!value && !error}
          title={
            error ? "No tick to show" : value ? "No tick was recorded just before this point" : "Reading"
          }
          detail={error}
        />
      </section>
    );
  }
  const { own, others } = runs;
  const other =
    others.find(({ event }) => chosen?.at === own.event.rank && chosen.rank === event.rank) ??
    likeliestMatch(runs, evidence);
  const shown = (other ? [own, other] : [own]).sort((a, b) => a.event.rank - b.event.rank);
  const nameOf = ({ event }: Run): string => `${reader.outline.sources[event.source]?.name} #${event.seq}`;
  return (
    <section class="card state tick" aria-label="Tick" data-rank={value.rank}>
      <div class="toolbar">
        <h2 class="spacer clipped">
          Tick {own.tick.number} <span class="quiet">of {own.tick.label}</span>
        </h2>
        {other ? (
          <label>
            against
            <select
              value={other.event.rank}
              onChange={(change) =>
                setChosen({ at: own.event.rank, rank: Number(change.currentTarget.value) })
              }
            >
              {others.map((run) => (
                <option value={run.event.rank}>
                  {nameOf(run)} {DEEDS[run.tick.kind]}
                </option>
              ))}
            </select>
          </label>
        ) : (
          <span class="quiet">no other run of it is near</span>
        )}
      </div>
      <div class="scrolls" ref={rows}>
        {shown.some(({ after }) => after) ? (
          <table>
            <thead>
              <tr>
                <td />
                {shown.map((run) => (
                  <th>
                    {nameOf(run)} <small>{DEEDS[run.tick.kind]}</small>
                  </th>
                ))}
              </tr>
            </thead>
            {PARTS.map((part) => (
              <PartRows part={part} sides={shown.map((run) => run[part])} />
            ))}
          </table>
        ) : (
          <Status title="It was confirmed with no state" />
        )}
      </div>
    </section>
  );
}
