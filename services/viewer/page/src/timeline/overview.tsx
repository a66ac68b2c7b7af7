import { useMemo } from "preact/hooks";
import type { Controls } from "../controls";
import type { PlacedFinding } from "../data/documents";
import type { Reader } from "../data/reader";
import { useSize } from "../hooks";
import { lasted } from "../wording";
import { GUTTER, Scale } from "./layout";

const HEIGHT = 20;

/** The stretches that a file leaves out. */
function gapsOf(reader: Reader, scale: Scale): string {
  const count = reader.outline.sliceTimes.length;
  const x = (slice: number): number => scale.x(reader.spanOf(slice).from);
  return [-1, ...reader.kept]
    .map((slice, place) => [slice + 1, reader.kept[place] ?? count] as const)
    .filter(([first, end]) => first < end)
    .map(([first, end]) => `M${x(first)} 0H${x(end)}V${HEIGHT}H${x(first)}z`)
    .join("");
}

function pinsOf(findings: PlacedFinding[], severity: string, scale: Scale): string {
  return findings
    .filter(({ finding }) => finding.severity === severity)
    .map(({ place }) => `M${scale.x(place.time)} ${HEIGHT - 3}V${severity === "error" ? 3 : 10}`)
    .join("");
}

interface Props {
  controls: Controls;
  findings: PlacedFinding[];
  /** The match could not be read to its end. */
  hasFailed: boolean;
}

/** The whole match, with its findings and the part that the timeline shows. */
export function Overview({ controls, findings, hasFailed }: Props) {
  const { reader, view } = controls;
  const { duration } = reader.outline;
  const [holder, width] = useSize<HTMLDivElement>();
  const scale = useMemo(
    () => new Scale({ from: 0, to: Math.max(duration, 0.1) }, width - 8),
    [duration, width],
  );
  const marks = useMemo(
    () => (
      <g>
        <path class="gap" d={gapsOf(reader, scale)} />
        <path class="pin warning" d={pinsOf(findings, "warning", scale)} />
        <path class="pin error" d={pinsOf(findings, "error", scale)} />
      </g>
    ),
    [reader, scale, findings],
  );
  const onPointer = (event: PointerEvent): void => {
    if (event.buttons !== 1) return;
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    const [time, half] = [scale.timeUnder(event), (view.span.to - view.span.from) / 2];
    controls.show({ from: time - half, to: time + half });
  };
  const left = scale.x(Math.max(0, view.span.from));
  return (
    <div class="overview" ref={holder} title="The whole match. Drag to move the timeline.">
      <svg width={width} height={HEIGHT} onPointerDown={onPointer} onPointerMove={onPointer}>
        <text x={12} y={14}>
          {reader.outline.opening && "first "}
          {lasted(reader.unit, duration) || "in order"}
        </text>
        <rect class="track" x={GUTTER} width={Math.max(0, scale.width - GUTTER)} height={HEIGHT} rx={3} />
        {marks}
        {reader.outline.opening && (
          <text x={scale.width - 8} y={14} text-anchor="end">
            This is the opening of a long match.{" "}
            {hasFailed ? "The rest could not be read." : "Reading the rest…"}
          </text>
        )}
        <rect
          class="window"
          x={left}
          y={0.5}
          width={Math.max(3, Math.min(scale.width, scale.x(view.span.to)) - left)}
          height={HEIGHT - 1}
          rx={3}
        />
      </svg>
    </div>
  );
}
