import type { MatchEvent, Tick } from "../data/documents";
import type { Stretch } from "../data/stretch";
import type { Lane } from "./lanes";
import type { Scale } from "./layout";

export type TickEvent = MatchEvent & { tick: Tick };

/** One timeline of one source. Its newest tick is on a line, and older ones are ever further below. */
export interface Row {
  source: number;
  label: string;
  /** Those in view, and one on either side if the stretch has them. */
  events: TickEvent[];
  y: number;
  /** The room below the line. */
  height: number;
  /** Pixels for each tick. */
  pitch: number;
  /** On a lane's last row: how many more timelines it has no room for. */
  hidden: number;
}

/** Above a row's line, for the numbers of its ticks. */
export const HEADING = 15;
const LEAST_ROW = 22;
const MOST_PITCH = 9;

export function hasTick(event: MatchEvent): event is TickEvent {
  return event.tick !== undefined;
}

function inView(events: TickEvent[], { span }: Scale): TickEvent[] {
  const first = events.findLastIndex(({ time }) => time < span.from);
  const last = events.findIndex(({ time }) => time > span.to);
  return events.slice(Math.max(0, first), last < 0 ? undefined : last + 1);
}

export function layOutRows(lanes: Lane[], stretch: Stretch, scale: Scale): Row[] {
  const bySource = Map.groupBy(stretch.events.filter(hasTick), ({ source }) => source);
  return lanes.flatMap(({ source, top, height }) => {
    const timelines = Map.groupBy(bySource.get(source) ?? [], ({ tick }) => tick.label);
    const labels = [...timelines.keys()].sort().slice(0, Math.max(1, Math.floor((height - 6) / LEAST_ROW)));
    const each = (height - 6) / labels.length;
    return labels.map((label, place) => {
      const events = inView(timelines.get(label) ?? [], scale);
      const deepest = events.reduce((most, { tick }) => Math.max(most, tick.depth, tick.unconfirmed), 1);
      const room = Math.max(2, each - HEADING - 4);
      return {
        source,
        label,
        events,
        y: top + place * each + HEADING + 2,
        height: room,
        pitch: Math.min(MOST_PITCH, room / deepest),
        hidden: place === labels.length - 1 ? timelines.size - labels.length : 0,
      };
    });
  });
}

/** A replayed step is drawn where it began from, and a confirmation at its tick. */
export function levelIn(row: Row, { kind, depth, unconfirmed }: Tick): number {
  return row.y + Math.min(row.height, (kind === "confirmation" ? unconfirmed : depth) * row.pitch);
}

export function levelOf(rows: Row[], { source, tick }: MatchEvent): number | undefined {
  const row = rows.find((each) => each.source === source && each.label === tick?.label);
  return row && tick && levelIn(row, tick);
}
