import type { Digest } from "../data/documents";
import { counted } from "../wording";
import type { Lane } from "./lanes";
import { GUTTER, type Scale } from "./layout";
import { HEADING } from "./tick_layout";

/** The deepest rollback in each column, and the most ticks that were unconfirmed, to one scale within a lane. */
export function TickCounts({ digest, lanes, scale }: { digest: Digest; lanes: Lane[]; scale: Scale }) {
  const drawn = lanes.map(({ source, top, height }) => {
    const columns = digest.ticks[source] ?? [];
    const edge = (column: number): number =>
      scale.x(digest.from + ((digest.to - digest.from) * column) / columns.length);
    const most = (field: 1 | 2): number => Math.max(0, ...columns.map((column) => column[field]));
    const y = top + HEADING + 2;
    const pitch = (height - HEADING - 8) / Math.max(8, most(1), most(2));
    const bars = (size: (column: Digest["ticks"][0][0]) => number): string =>
      columns
        .map((column, place) =>
          size(column)
            ? `M${edge(place)} ${y}H${edge(place + 1)}v${Math.max(2, size(column))}H${edge(place)}z`
            : "",
        )
        .join("");
    return (
      <g>
        <path class="tick-unconfirmed" d={bars(([, , unconfirmed]) => unconfirmed * pitch)} />
        <path class="counts neutral" d={bars(([events]) => Math.min(1, events))} />
        <path class="tick-depths" d={bars(([, deepest]) => deepest * pitch)} />
        <text class="tick-text" x={GUTTER + 4} y={y - 5}>
          {most(1) > 0 ? `rollbacks of up to ${counted(most(1), "tick")}` : "no rollbacks"}
        </text>
      </g>
    );
  });
  return <g>{drawn}</g>;
}
