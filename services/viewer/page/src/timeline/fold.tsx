import type { Scene } from "../scene";
import type { Lane } from "./lanes";
import type { Scale } from "./layout";
import { LOOKS, type Look } from "./marks";

/** In the order of a digest's counts, which also draws the rejected last. */
const DRAWN: Look[] = ["confirmed", "pending", "rejected"];

/** The folded lanes: a hairline for each key, and for each rollback of ticks. */
export function Fold({
  scene: { stretch, digest },
  lanes,
  scale,
}: {
  scene: Scene;
  lanes: Lane[];
  scale: Scale;
}) {
  const bySource = new Map(lanes.map((lane) => [lane.source, lane]));
  const paths = new Map<string, string>();
  const draw = (look: string, source: number, from: number, to: number): void => {
    const lane = bySource.get(source);
    if (!lane || !scale.shows(from, to)) return;
    const left = scale.x(Math.max(from, scale.span.from));
    const width = Math.max(2, scale.x(Math.min(to, scale.span.to)) - left);
    const height = Math.max(1, Math.min(4, lane.height - 0.5));
    paths.set(
      look,
      `${paths.get(look) ?? ""}M${left} ${lane.top + (lane.height - height) / 2}h${width}v${height}h${-width}z`,
    );
  };
  for (const { outcome, source, from, to, decided } of stretch?.keys.values() ?? [])
    draw(LOOKS[outcome], source, from, decided?.time ?? to);
  for (const { tick, source, time } of stretch?.events ?? [])
    if (tick?.kind === "rollback") draw("undone", source, time, time);
  for (const { source } of digest && !stretch ? lanes : []) {
    const { from = 0, to = 0, keys = [], ticks = [] } = digest ?? {};
    keys[source]?.forEach((counts, column, { length }) => {
      const time = from + ((to - from) * column) / length;
      const look = ticks[source]?.[column]?.[1] ? "undone" : DRAWN.findLast((_, kind) => counts[kind]);
      if (look) draw(look, source, time, time);
    });
  }
  return (
    <g class="fold">
      {[...DRAWN, "undone"].map((look) => (
        <path class={look} d={paths.get(look)} />
      ))}
    </g>
  );
}
