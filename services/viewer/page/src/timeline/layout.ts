import type { Key } from "../data/documents";
import { clamp, type Span } from "../data/reader";
import { keyId } from "../data/stretch";
import { keyLabel } from "../wording";
import { MARGIN, ROW, type Lane } from "./lanes";

/** For the lanes' names, and the plot's axis. */
export const GUTTER = 104;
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

  time(x: number): number {
    return this.span.from + Math.max(0, x - GUTTER) / this.perSecond;
  }

  timeUnder(event: MouseEvent): number {
    return this.time(event.clientX - (event.currentTarget as Element).getBoundingClientRect().left);
  }
}

export interface Bar {
  key: Key;
  left: number;
  /** Where its outcome was decided, and where its last answer came. */
  sign: number;
  right: number;
  /** Of its middle. */
  y: number;
  height: number;
  label: string;
}

/** Each goes in the first row that is free. A crowded lane has thinner rows, and no labels. */
function layOutLane(lane: Lane, keys: Key[], scale: Scale, labelled: boolean): Bar[] {
  const ends: number[] = [];
  const placed = keys.map((key) => {
    const [left, sign, right] = [scale.x(key.from), scale.x(key.decided?.time ?? key.to), scale.x(key.to)];
    const label = labelled ? keyLabel(key) : "";
    const room = labelWidth(label);
    const end = Math.max(right + 3, sign + (labelled ? 9 + (sign - left < room ? room : 0) : 7));
    const free = ends.findIndex((taken) => taken <= left - (labelled ? 7 : 0));
    const row = free >= 0 ? free : ends.length < MOST_ROWS ? ends.length : ends.indexOf(Math.min(...ends));
    ends[row] = end;
    return { key, left, sign, right, label, row };
  });
  const pitch = Math.min(ROW, (lane.height - MARGIN - lane.foot) / ends.length);
  if (labelled && pitch < 10) return layOutLane(lane, keys, scale, false);
  return placed.map(({ row, ...bar }) => ({
    ...bar,
    y: lane.top + MARGIN + (row + 0.5) * pitch,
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
