import type { Digest } from "../data/documents";
import type { Lane } from "./lanes";
import type { Scale } from "./layout";

/** Each has its own part of the lane, so that colour is never needed. `from` is 0 at the top and 1 at the bottom. */
const KINDS = [
  { look: "confirmed", from: 1 },
  { look: "pending", from: 0.5 },
  { look: "rejected", from: 0 },
];

/** How many keys began in each column, to one scale within a lane. */
export function KeyCounts({ digest, lanes, scale }: { digest: Digest; lanes: Lane[]; scale: Scale }) {
  const paths = lanes.flatMap(({ source, top, height }) => {
    const columns = digest.keys[source] ?? [];
    const edge = (column: number): number =>
      scale.x(digest.from + ((digest.to - digest.from) * column) / columns.length);
    const most = Math.max(1, ...columns.map((counts) => counts.reduce((a, b) => a + b)));
    const room = height - 8;
    return KINDS.map(({ look, from }, kind) => {
      const bars = columns.map((counts, column) => {
        // One rejection among thousands must still show.
        const size = counts[kind] ? Math.max(2, (counts[kind] / most) * room) : 0;
        const y = top + 4 + (room - size) * from;
        return size ? `M${edge(column)} ${y}H${edge(column + 1)}v${size}H${edge(column)}z` : "";
      });
      return <path class={`counts ${look}`} d={bars.join("")} />;
    });
  });
  return <g>{paths}</g>;
}
