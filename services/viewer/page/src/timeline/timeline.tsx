import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Controls } from "../controls";
import type { Key, Place, PlacedFinding } from "../data/documents";
import type { Unit } from "../data/reader";
import type { Stretch } from "../data/stretch";
import { useSize } from "../hooks";
import type { Scene } from "../scene";
import { clientAmong, comparing } from "../view";
import { counted, dotted, keyLabel, keyOutcome, lasted, listed, moment } from "../wording";
import { Drawing } from "./drawing";
import { useGestures } from "./gestures";
import { layOutLanes, openSources, type Lane, type Lanes } from "./lanes";
import { GUTTER, Scale } from "./layout";
import { ArrowHeads } from "./marks";
import { graduationsOf, Ruler } from "./ruler";

interface Props {
  controls: Controls;
  scene: Scene;
  findings: PlacedFinding[];
  chosen?: PlacedFinding;
  evidence: Place[];
}

/** `only` says which clients' part a server's lane shows, where some are folded. */
function LaneName({ lane, controls, only }: { lane: Lane; controls: Controls; only?: string }) {
  const { outline, unit } = controls.reader;
  const source = outline.sources[lane.source];
  if (!source) return null;
  const { name, role, uncertainty } = source;
  const hasServer = outline.sources.some((each) => each.role === "server");
  const doubt = uncertainty ? `± ${lasted(unit, uncertainty)}` : uncertainty === undefined && "not aligned";
  return (
    <button
      class="lane-name"
      style={{ top: lane.top, height: lane.height, width: GUTTER }}
      aria-current={name === controls.view.client}
      disabled={role === "server"}
      tabIndex={-1}
      title={
        role === "server" ? name : hasServer ? `Compare ${name} with the server` : `Step through ${name}`
      }
      onClick={() => controls.change(comparing(controls.view, name))}
    >
      <b class="clipped">{name}</b>
      <small>{role !== name && role}</small>
      <small>{role === "server" && only && `with ${only}`}</small>
      <small title="How far off its clock may be">
        {outline.sources.length > 1 && unit !== "order" && doubt}
      </small>
    </button>
  );
}

function KeyTip({ of: key, unit }: { of: Key; unit: Unit }) {
  return (
    <>
      <b>
        {key.client}'s key {keyLabel(key)}
      </b>
      <span>{keyOutcome(unit, key)}</span>
      <span class="quiet">{dotted(key.actor, unit === "time" && `from ${moment(unit, key.from)}`)}</span>
    </>
  );
}

/** The event of a key that a click at that time means: its verdict from its sign on, or else its latest. */
function placeIn(key: Key, stretch: Stretch, time: number, scale: Scale): Place {
  const reach = 8 / scale.perSecond;
  const { decided } = key;
  const isAtLastAnswer = decided && key.to - decided.time > 2 * reach && Math.abs(time - key.to) < reach;
  if (decided && time > decided.time - reach && !isAtLastAnswer) return decided;
  const own = stretch.events.findLast(
    (event) => event.source === key.source && event.key === key.id && event.time <= time + reach,
  );
  return own ?? { rank: key.rank, time: key.from };
}

function foldedUnder(event: PointerEvent, { folded }: Lanes): Lane | undefined {
  const y = event.clientY - (event.currentTarget as Element).getBoundingClientRect().top;
  return folded.findLast(({ top }) => top <= y);
}

export function Timeline({ controls, scene, findings, chosen, evidence }: Props) {
  const { reader, view } = controls;
  const { outline, unit } = reader;
  const { sources } = outline;
  const { stretch, digest } = scene;
  const [holder, width, room] = useSize<HTMLDivElement>();
  const [tip, setTip] = useState<{ says: ComponentChildren; x: number; y: number }>();
  const scale = useMemo(() => new Scale(view.span, width), [view.span.from, view.span.to, width]);
  const graduations = useMemo(() => graduationsOf(reader, view.client, scale), [reader, view.client, scale]);
  const opened = useMemo(
    () => openSources(outline, view, chosen?.finding.evidence.map(({ source }) => source) ?? []),
    [outline, view.client, chosen],
  );
  const lanes = useMemo(() => layOutLanes(sources, opened, room), [sources, opened, room]);
  const nameOf = ({ source }: Lane): string => sources[source]?.name ?? "";
  const folded = useMemo(() => new Set(lanes.folded.map(nameOf)), [lanes]);
  const drawing = useMemo(
    () => <Drawing {...{ scene, sources, lanes, folded, scale, chosen: view.key, evidence }} />,
    [stretch, digest, lanes, scale, view.key, evidence],
  );

  const keyOf = (element: Element): Key | undefined =>
    stretch?.keys.get(element.closest("[data-key]")?.getAttribute("data-key") ?? "");
  const gestures = useGestures(controls, scale, {
    hover: (event) => {
      const key = event && keyOf(event.target as Element);
      const lane = event && foldedUnder(event, lanes);
      const says = key ? <KeyTip of={key} unit={unit} /> : lane && <b>{nameOf(lane)}</b>;
      setTip(event && says && { says, x: event.clientX, y: event.clientY });
    },
    click: (event, pressed) => {
      const time = scale.timeUnder(event);
      const key = keyOf(pressed);
      const lane = foldedUnder(event, lanes);
      const rollback = pressed.closest("[data-rollback]")?.getAttribute("data-rollback");
      const client = comparing(view, clientAmong(outline, [key?.client, lane && nameOf(lane)]));
      if (key && stretch) controls.go(placeIn(key, stretch, time, scale), { ...client, key });
      else if (rollback) controls.move(() => reader.event(Number(rollback)));
      else controls.move(() => reader.placeAt(time), { ...client, key: undefined });
    },
  });

  const clients = lanes.open.filter(({ source }) => sources[source]?.role !== "server").map(nameOf);
  const only = folded.size === 0 ? undefined : digest ? "all clients" : listed(clients, "client");
  const foldTop = lanes.open.reduce((sum, lane) => sum + lane.height, 0);
  return (
    <div class="timeline">
      <Ruler {...{ controls, findings, scale, graduations, folded }} />
      <div class="lanes" ref={holder} style={{ height: layOutLanes(sources, opened).height + 2 }}>
        <svg width={width} height={lanes.height} {...gestures}>
          <ArrowHeads />
          {lanes.open.map(({ source, top, height }) => (
            <rect class={`lane ${sources[source]?.role}`} y={top} width={width} height={height} />
          ))}
          <path
            class="grid"
            d={graduations.map(({ time }) => `M${scale.x(time)} 0V${lanes.height}`).join("")}
          />
          {drawing}
          {scale.shows(view.cursor.time) && (
            <path class="needle" d={`M${scale.x(view.cursor.time)} 0V${lanes.height}`} />
          )}
        </svg>
        {lanes.open.map((lane) => (
          <LaneName lane={lane} controls={controls} only={only} />
        ))}
        {folded.size > 0 && (
          <small
            class="fold-name"
            style={{ top: foldTop, height: lanes.height - foldTop, width: GUTTER }}
            title="Click a line to compare its client"
          >
            {counted(folded.size, "other")}
          </small>
        )}
        {stretch?.events.length === 0 && <div class="veil">This part was left out of the file.</div>}
      </div>
      {tip && (
        <div
          class="tip"
          role="tooltip"
          style={{ left: Math.min(tip.x + 14, innerWidth - 260), top: tip.y + 16 }}
        >
          {tip.says}
        </div>
      )}
    </div>
  );
}
