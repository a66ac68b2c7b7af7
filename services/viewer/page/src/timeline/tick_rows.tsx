import { numeral } from "../wording";
import { GUTTER, labelWidth, type Scale } from "./layout";
import { levelIn, type Row, type TickEvent } from "./tick_layout";

const ARROW_HEAD = "m-3.5-5l3.5 5 3.5-5";

/** A path with each piece once, since many events may share a pixel. */
function pathOf(pieces: string[]): string {
  return [...new Set(pieces)].join("");
}

/** From left to right, those whose text is clear of the one before. */
function spacedOut(events: TickEvent[], scale: Scale, from: number, width: (event: TickEvent) => number) {
  let free = from;
  return events.filter((event) => {
    const x = scale.x(event.time);
    if (x < free) return false;
    free = x + width(event);
    return true;
  });
}

function TickRow({ row, scale }: { row: Row; scale: Scale }) {
  const { events, y } = row;
  // A point far out of view would be beyond what a browser draws exactly.
  const x = ({ time }: TickEvent): number =>
    Math.round(Math.max(0, Math.min(scale.width + 20, scale.x(time))));
  const level = ({ tick }: TickEvent): string => levelIn(row, tick).toFixed(1);
  const ofKind = (kind: string): TickEvent[] => events.filter(({ tick }) => tick.kind === kind);
  const dots = (some: TickEvent[]): string => pathOf(some.map((event) => `M${x(event)} ${level(event)}h0`));
  const [steps, rollbacks] = [ofKind("advance"), ofKind("rollback")];
  const [first, last] = [events[0], events.at(-1)];
  if (!first || !last) return null;
  const shade = events.map(
    (event) => `H${x(event)}V${levelIn(row, { ...event.tick, kind: "confirmation" }).toFixed(1)}`,
  );
  const name = row.hidden > 0 ? `${row.label}, and ${numeral(row.hidden)} more not drawn` : row.label;
  const numbered = spacedOut(
    steps,
    scale,
    GUTTER + labelWidth(name) + 8,
    ({ tick }) => labelWidth(tick.number) + 14,
  );
  const uncrowded = rollbacks.filter((event, place) => {
    const next = rollbacks[place + 1];
    return !next || x(next) - x(event) > labelWidth(`−${event.tick.depth}`) - 6;
  });
  return (
    <g class="tick-row" data-timeline={row.label}>
      <path class="tick-unconfirmed" d={`M${x(first)} ${y}${shade.join("")}V${y}z`} />
      <path class="tick-line" d={`M${x(first)} ${y}H${x(last)}`} />
      <path
        class="tick-back"
        d={pathOf(rollbacks.map((event) => `M${x(event)} ${y}V${level(event)}${ARROW_HEAD}`))}
      />
      <path class="tick-replays" d={row.pitch >= 4 ? dots(ofKind("replay")) : ""} />
      <path class="tick-steps" d={dots(steps)} />
      <text class="tick-text name" x={GUTTER + 4} y={y - 5}>
        {name}
      </text>
      {numbered.map((event) => (
        <text class="tick-text" x={x(event)} y={y - 5} text-anchor="middle">
          {event.tick.number}
        </text>
      ))}
      {uncrowded.map((event) => (
        <text class="tick-text depth" x={x(event) + 5} y={Math.max(y + 11, levelIn(row, event.tick))}>
          −{event.tick.depth}
        </text>
      ))}
    </g>
  );
}

export function TickRows({ rows, scale }: { rows: Row[]; scale: Scale }) {
  return (
    <g>
      {rows.map((row) => (
        <TickRow key={`${row.source} ${row.label}`} row={row} scale={scale} />
      ))}
    </g>
  );
}

export function TickLegend({ wide }: { wide: boolean }) {
  const unconfirmed = ["tick-unconfirmed", "M0 2h14v11H0z", "ticks not yet confirmed"];
  const signs = wide
    ? [["tick-depths", "M5 2h4v11H5z", "deepest rollback"], unconfirmed]
    : [
        ["tick-steps", "M7 7.5h0", "new tick"],
        ["tick-back", `M7 1V14${ARROW_HEAD}`, "rollback, by so many ticks"],
        ["tick-replays", "M7 7.5h0", "simulated again"],
        unconfirmed,
      ];
  return (
    <div class="legend">
      {signs.map(([look, path, words]) => (
        <span>
          <svg width={14} height={15}>
            <path class={look} d={path} />
          </svg>
          {words}
        </span>
      ))}
    </div>
  );
}
