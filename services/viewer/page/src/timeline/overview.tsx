import { useMemo } from "preact/hooks";
import type { PlacedFinding } from "../data/documents";
import { range, type Reader } from "../data/reader";
import { useSize } from "../hooks";
import type { Controls } from "../view";
import { lasted } from "../wording";
import { GUTTER, Scale } from "./layout";

const HEIGHT = 20;

/** The stretches that a file leaves out. */
function gapsOf(reader: Reader, scale: Scale): string {
  const missing = range(0, reader.outline.sliceTimes.length - 1).filter((slice) => !reader.has(slice));
  return missing
    .map((slice) => reader.spanOf(slice))
    .map(({ from, to }) => `M${scale.x(from)} 0H${scale.x(to)}V${HEIGHT}H${scale.x(from)}z`)
    .join("");
}

/** The whole match, with its findings and the part that the timeline shows. */
export function Overview({ controls, findings }: { controls: Controls; findings: PlacedFinding[] }) {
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
        {findings.toReversed().map(({ finding: { severity }, place }) => (
          <path
            class={`pin ${severity}`}
            d={`M${scale.x(place.time)} ${HEIGHT - 3}V${severity === "error" ? 3 : 10}`}
          />
        ))}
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
          {lasted(duration)}
        </text>
        <rect class="track" x={GUTTER} width={Math.max(0, scale.width - GUTTER)} height={HEIGHT} rx={3} />
        {marks}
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
