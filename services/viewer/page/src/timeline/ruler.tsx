import type { Controls } from "../controls";
import type { PlacedFinding } from "../data/documents";
import { COUNTS_PER_SECOND, type Reader } from "../data/reader";
import { wheelOver } from "./gestures";
import type { Scale } from "./layout";

/** Of a label, in pixels. */
const WIDEST_CHARACTER = 7;

export interface Graduation {
  time: number;
  label: string;
}

/** The multiples of a round step that is at least `least`. */
function roundNumbers(from: number, to: number, least: number): { value: number; digits: number }[] {
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
  const digits = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  const first = Math.max(0, Math.ceil(from / step));
  const length = Math.max(0, Math.floor(to / step) - first + 1);
  return Array.from({ length }, (_, count) => ({ value: (first + count) * step, digits }));
}

/** Each source numbers its own frames, so a ruler of frames is the compared client's if it can be. */
function framesShown({ outline }: Reader, client: string) {
  const framed = outline.sources.filter(({ timedBy }) => timedBy === "frame");
  return framed.find(({ name }) => name === client) ?? framed[0];
}

/** About a hundred pixels apart. A match that has only an order has none. */
export function graduationsOf(reader: Reader, client: string, { span, perSecond }: Scale): Graduation[] {
  const least = 90 / perSecond;
  if (reader.unit === "order") return [];
  if (reader.unit === "time") {
    return roundNumbers(span.from, span.to, least).map(({ value, digits }) => ({
      time: value,
      label: `${value.toFixed(digits)} s`,
    }));
  }
  const offset = framesShown(reader, client)?.offset ?? 0;
  const frameAt = (time: number): number => (time - offset) * COUNTS_PER_SECOND;
  return roundNumbers(frameAt(span.from), frameAt(span.to), Math.max(1, least * COUNTS_PER_SECOND)).map(
    ({ value }) => ({ time: value / COUNTS_PER_SECOND + offset, label: `frame ${value}` }),
  );
}

interface Props {
  controls: Controls;
  findings: PlacedFinding[];
  scale: Scale;
  graduations: Graduation[];
  /** The names of the sources whose lanes are folded. */
  folded: Set<string>;
}

/** Dragging along it moves the cursor. It has a flag for each finding. */
export function Ruler({ controls, findings, scale, graduations, folded }: Props) {
  const { reader, view } = controls;
  const scrub = (event: PointerEvent): void => {
    const time = Math.min(scale.timeUnder(event), scale.span.to);
    controls.move(() => reader.placeAt(time));
  };
  const caption = { time: "", frame: `${framesShown(reader, view.client)?.name}'s`, order: "no times" }[
    reader.unit
  ];
  // A number that is cut off would read as another.
  const labelled = graduations.filter(
    ({ time, label }) => scale.x(time) + 4 + label.length * WIDEST_CHARACTER <= scale.width,
  );
  return (
    <svg
      class="ruler"
      width={scale.width}
      height={24}
      onPointerDown={(event) => {
        if (event.button !== 0 || (event.target as Element).matches(".flag")) return;
        event.currentTarget.setPointerCapture(event.pointerId);
        scrub(event);
      }}
      onPointerMove={(event) => event.currentTarget.hasPointerCapture(event.pointerId) && scrub(event)}
      onWheel={wheelOver(controls, scale)}
    >
      <text x={12} y={12}>
        {caption}
      </text>
      {labelled.map(({ time, label }) => (
        <text x={scale.x(time) + 4} y={12}>
          {label}
        </text>
      ))}
      {findings
        .filter(({ place }) => scale.shows(place.time))
        .reverse()
        .map((placed) => {
          const { severity, rule, source, message } = placed.finding;
          return (
            <path
              class={`flag ${severity} ${folded.has(placed.client ?? source) ? "folded" : ""}`}
              d={`M${scale.x(placed.place.time)} 24l-6-9h12z`}
              onClick={() => controls.choose(placed)}
            >
              <title>{`${rule} in ${source}: ${message}`}</title>
            </path>
          );
        })}
    </svg>
  );
}
