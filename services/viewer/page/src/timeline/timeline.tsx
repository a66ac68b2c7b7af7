import { useMemo, useRef, useState } from "preact/hooks";
import type { Key, Place, PlacedFinding, Source } from "../data/documents";
import { chainOf, isSameKey, keyId, type Stretch } from "../data/stretch";
import { useSize } from "../hooks";
import type { Scene } from "../scene";
import { pan, zoom } from "../stepping";
import type { Controls } from "../view";
import { keyLabel, lasted, seconds } from "../wording";
import { Endings } from "./endings";
import { KeyCounts } from "./key_counts";
import { GUTTER, heightOfLanes, layOutBars, layOutLanes, Scale, shareLanes, type Lane } from "./layout";
import { ArrowHeads, Marks } from "./marks";
import { TickCounts } from "./tick_counts";
import { layOutRows, levelOf } from "./tick_layout";
import { TickRows } from "./tick_rows";

interface Props {
  controls: Controls;
  scene: Scene;
  findings: PlacedFinding[];
  evidence: Place[];
}

function Ruler({ controls, findings, scale }: Pick<Props, "controls" | "findings"> & { scale: Scale }) {
  return (
    <svg
      class="ruler"
      width={scale.width}
      height={24}
      onClick={(click) => controls.move(() => controls.reader.placeAt(scale.timeUnder(click)))}
    >
      {scale.ticks().map(({ time, label }) => (
        <text x={scale.x(time) + 4} y={12}>
          {label}
        </text>
      ))}
      {findings
        .filter(({ place }) => scale.shows(place.time))
        .reverse()
        .map((placed) => (
          <path
            class={`flag ${placed.finding.severity}`}
            d={`M${scale.x(placed.place.time)} 24l-6-9h12z`}
            onClick={(click) => {
              click.stopPropagation();
              controls.choose(placed);
            }}
          >
            <title>{`${placed.finding.rule}: ${placed.finding.message}`}</title>
          </path>
        ))}
    </svg>
  );
}

function LaneName({ lane, source, controls }: { lane: Lane; source?: Source; controls: Controls }) {
  if (!source) return null;
  const { name, role, uncertainty } = source;
  const hasServer = controls.reader.outline.sources.some((each) => each.role === "server");
  const alone = controls.reader.outline.sources.length === 1;
  return (
    <button
      class="lane-name"
      style={{ top: lane.top, height: lane.height, width: GUTTER }}
      aria-current={name === controls.view.client}
      disabled={role === "server"}
      title={
        role === "server" ? name : hasServer ? `Compare ${name} with the server` : `Step through ${name}`
      }
      onClick={() => controls.change({ client: name })}
    >
      <b class="clipped">{name}</b>
      <small>{role !== name && role}</small>
      <small title="How far off its clock may be">
        {uncertainty ? `± ${lasted(uncertainty)}` : uncertainty === undefined && !alone && "not aligned"}
      </small>
    </button>
  );
}

function Tip({ of: key, x, y }: { of: Key; x: number; y: number }) {
  return (
    <div class="tip" role="tooltip" style={{ left: Math.min(x + 14, innerWidth - 260), top: y + 16 }}>
      <b>
        {key.client}'s key {keyLabel(key)}
      </b>
      <span>
        {key.outcome}
        {key.to > key.from && `, ${lasted(key.to - key.from)}`}
      </span>
      <span class="quiet">
        {key.actor && `${key.actor} · `}from {seconds(key.from)}
      </span>
    </div>
  );
}

/** A stroke for each pixel in which a source has an event. */
function rugOf(stretch: Stretch, lane: Lane, scale: Scale): string {
  const own = stretch.events.filter(({ source, time }) => source === lane.source && scale.shows(time));
  return [...new Set(own.map(({ time }) => Math.round(scale.x(time))))]
    .map((x) => `M${x} ${lane.top + lane.height}v-4`)
    .join("");
}

export function Timeline({ controls, scene: { stretch, digest }, findings, evidence }: Props) {
  const { reader, view } = controls;
  const { sources } = reader.outline;
  const [holder, width, room] = useSize<HTMLDivElement>();
  const [tip, setTip] = useState<{ of: Key; x: number; y: number }>();
  const drag = useRef<{ x: number; moved: boolean; key?: Key }>();
  const scale = useMemo(() => new Scale(view.span, width), [view.span.from, view.span.to, width]);
  const lanes = useMemo(() => layOutLanes(sources, room), [sources, room]);
  const height = lanes.reduce((sum, lane) => sum + lane.height, 0);

  const drawing = useMemo(() => {
    const { keyLanes, tickLanes } = shareLanes(lanes, sources);
    if (!stretch) {
      return (
        digest && (
          <g>
            <KeyCounts digest={digest} lanes={keyLanes} scale={scale} />
            <TickCounts digest={digest} lanes={tickLanes} scale={scale} />
          </g>
        )
      );
    }
    const rows = layOutRows(tickLanes, stretch, scale);
    const keys = [...stretch.keys.values()];
    const bars = layOutBars(keyLanes, keys, scale);
    const chain = keys
      .filter((key) => isSameKey(key, view.key) && scale.shows(key.from, key.to))
      .flatMap((key) => chainOf(stretch, key));
    const cited = stretch.events.filter((event) => evidence.some(({ rank }) => rank === event.rank));
    return (
      <g>
        <path class="rug" d={lanes.map((lane) => rugOf(stretch, lane, scale)).join("")} />
        <TickRows rows={rows} scale={scale} />
        <Endings stretch={stretch} lanes={lanes} scale={scale} />
        <Marks stretch={stretch} lanes={lanes} bars={bars} scale={scale} chain={chain} chosen={view.key} />
        {cited.map((event) => {
          const { source, key, time } = event;
          const lane = lanes.find((each) => each.source === source);
          const y =
            levelOf(rows, event) ??
            bars.get(keyId(source, key))?.y ??
            (lane?.top ?? 0) + (lane?.height ?? 0) - 11;
          return <circle class="evidence" cx={scale.x(time)} cy={y} r={10} />;
        })}
      </g>
    );
  }, [stretch, digest, lanes, scale, view.key, evidence]);

  const keyUnder = (event: MouseEvent): Key | undefined =>
    stretch?.keys.get((event.target as Element).closest("[data-key]")?.getAttribute("data-key") ?? "");
  const onMove = (event: PointerEvent): void => {
    const key = drag.current ? undefined : keyUnder(event);
    setTip(key && { of: key, x: event.clientX, y: event.clientY });
    if (!drag.current || (!drag.current.moved && Math.abs(event.clientX - drag.current.x) < 4)) return;
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    pan(controls, (drag.current.x - event.clientX) / (width - GUTTER));
    drag.current = { x: event.clientX, moved: true };
  };
  const onUp = (event: PointerEvent): void => {
    const { moved = true, key } = drag.current ?? {};
    const time = scale.timeUnder(event);
    const client = sources.find(({ name }) => name === key?.client)?.name ?? view.client;
    drag.current = undefined;
    if (!moved) controls.move(() => reader.placeAt(time), { key, client });
  };
  const onWheel = (event: WheelEvent): void => {
    event.preventDefault();
    const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (sideways) pan(controls, (event.deltaX || event.deltaY) / width);
    else zoom(controls, Math.exp(event.deltaY * 0.002), scale.timeUnder(event));
  };

  return (
    <div class="timeline">
      <Ruler controls={controls} findings={findings} scale={scale} />
      <div class="lanes" ref={holder} style={{ height: heightOfLanes(sources) + 2 }}>
        <svg
          width={width}
          height={height}
          onPointerDown={(event) => (drag.current = { x: event.clientX, moved: false, key: keyUnder(event) })}
          onPointerMove={onMove}
          onPointerUp={onUp}
          onPointerLeave={() => setTip(undefined)}
          onWheel={onWheel}
        >
          <ArrowHeads />
          {lanes.map((lane) => (
            <rect
              class={`lane ${sources[lane.source]?.role}`}
              y={lane.top}
              width={width}
              height={lane.height}
            />
          ))}
          <path
            class="grid"
            d={scale
              .ticks()
              .map(({ time }) => `M${scale.x(time)} 0V${height}`)
              .join("")}
          />
          {drawing}
          {scale.shows(view.cursor.time) && (
            <path class="needle" d={`M${scale.x(view.cursor.time)} 0V${height}`} />
          )}
        </svg>
        {lanes.map((lane) => (
          <LaneName lane={lane} source={sources[lane.source]} controls={controls} />
        ))}
        {stretch?.events.length === 0 && <div class="veil">This part was left out of the file.</div>}
      </div>
      {tip && <Tip {...tip} />}
    </div>
  );
}
