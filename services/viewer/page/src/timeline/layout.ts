import type { Key, Source } from "../data/documents";
import { clamp, type Span } from "../data/reader";
import { keyId } from "../data/stretch";
import { keyLabel } from "../wording";

/** For the lanes' names, and the plot's axis. */
export const GUTTER = 104;
const LANE_PADDING = 5;
const ROW = 19;
const MOST_ROWS = 24;

/** A guess, with the margins. Measuring text would cost a layout for each bar. */
export function labelWidth(label: string): number {
  return label.length * 6.2 + 14;
}

/** Between times and pixels. */
export class Scale {
  readonly perSecond: number;

  constructor(
    readonly span: Span,
    readonly width: number,
  ) {
    this.perSecond = Math.max(1, width - GUTTER) / (span.to - span.from);
  }

  x(time: number): number {
    return GUTTER + (time - this.span.from) * this.perSecond;
  }

  shows(from: number, to = from): boolean {
    return to >= this.span.from && from <= this.span.to;
  }

  timeUnder(event: MouseEvent): number {
    const { left } = (event.currentTarget as Element).getBoundingClientRect();
    return this.span.from + Math.max(0, event.clientX - left - GUTTER) / this.perSecond;
  }

  /** Round times, about a hundred pixels apart. */
  ticks(): { time: number; label: string }[] {
    const least = 90 / this.perSecond;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
    const digits = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
    const ticks = [];
    for (let count = Math.max(0, Math.ceil(this.span.from / step)); count * step <= this.span.to; count++) {
      ticks.push({ time: count * step, label: `${(count * step).toFixed(digits)} s` });
    }
    return ticks;
  }
}

export interface Lane {
  source: number;
  top: number;
  height: number;
}

export interface Bar {
  key: Key;
  left: number;
  right: number;
  /** Of its middle. */
  y: number;
  height: number;
  label: string;
}

function heightOf(source: Source | undefined, sources: Source[]): number {
  return (sources.length < 3 ? 6 : source?.role === "server" ? 4 : 5) * ROW + LANE_PADDING * 2;
}

/** What the lanes take if nothing squeezes them. */
export function heightOfLanes(sources: Source[]): number {
  return sources.reduce((sum, source) => sum + heightOf(source, sources), 0);
}

/** The server goes in the middle, so that arrows are short. Lanes shrink to fit the room, or else scroll. */
export function layOutLanes(sources: Source[], room: number): Lane[] {
  const fit = Math.min(1, room / heightOfLanes(sources));
  const order = [...sources.keys()].filter((source) => sources[source]?.role !== "server");
  order.splice(
    Math.ceil(order.length / 2),
    0,
    ...[...sources.keys()].filter((source) => !order.includes(source)),
  );
  let bottom = 0;
  return order.map((source) => {
    const height = Math.floor(heightOf(sources[source], sources) * (fit < 0.5 ? 0.8 : fit));
    bottom += height;
    return { source, top: bottom - height, height };
  });
}

/** A source that has both keys and ticks gives half of its lane to each. */
export function shareLanes(lanes: Lane[], sources: Source[]): { keyLanes: Lane[]; tickLanes: Lane[] } {
  const part = (lane: Lane, place: number): Lane => {
    const { keys, ticks } = sources[lane.source] ?? {};
    const height = lane.height / 2;
    return keys && ticks ? { ...lane, top: lane.top + place * height, height } : lane;
  };
  return {
    keyLanes: lanes.map((lane) => part(lane, 0)),
    tickLanes: lanes.filter(({ source }) => sources[source]?.ticks).map((lane) => part(lane, 1)),
  };
}

/** Each goes in the first row that is free. A crowded lane has thinner rows, and no labels. */
function layOutLane(lane: Lane, keys: Key[], scale: Scale, labelled: boolean): Bar[] {
  const ends: number[] = [];
  const placed = keys.map((key) => {
    const [left, right] = [scale.x(key.from), scale.x(key.to)];
    const label = labelled ? keyLabel(key) : "";
    const room = labelWidth(label);
    const end = right + (labelled ? 9 + (right - left < room ? room : 0) : 7);
    const free = ends.findIndex((taken) => taken <= left - (labelled ? 7 : 0));
    const row = free >= 0 ? free : ends.length < MOST_ROWS ? ends.length : ends.indexOf(Math.min(...ends));
    ends[row] = end;
    return { key, left, right, label, row };
  });
  const pitch = Math.min(ROW, (lane.height - LANE_PADDING * 2) / ends.length);
  if (labelled && pitch < 10) return layOutLane(lane, keys, scale, false);
  return placed.map(({ row, ...bar }) => ({
    ...bar,
    y: lane.top + LANE_PADDING + (row + 0.5) * pitch,
    height: clamp(pitch * 0.85, 2, 15),
  }));
}

/** By keyId(). */
export function layOutBars(lanes: Lane[], keys: Key[], scale: Scale): Map<string, Bar> {
  const shown = keys.filter(({ from, to }) => scale.shows(from, to));
  const bars = lanes.flatMap((lane) =>
    layOutLane(
      lane,
      shown.filter(({ source }) => source === lane.source),
      scale,
      true,
    ),
  );
  return new Map(bars.map((bar) => [keyId(bar.key.source, bar.key.id), bar]));
}
