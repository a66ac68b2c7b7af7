import type { KeyName, Place, Source, Tick } from "../data/documents";
import { chainOf, isSameKey, keyId, type Stretch } from "../data/stretch";
import type { Scene } from "../scene";
import { Endings } from "./endings";
import { Fold } from "./fold";
import { KeyCounts } from "./key_counts";
import { shareLanes, type Lane, type Lanes } from "./lanes";
import { layOutBars, type Scale } from "./layout";
import { Marks } from "./marks";
import { Rollbacks } from "./rollbacks";
import { TickCounts } from "./tick_counts";
import { layOutRows, levelOf } from "./tick_layout";
import { TickRows } from "./tick_rows";

interface Props {
  scene: Scene;
  sources: Source[];
  lanes: Lanes;
  /** The names of the sources whose lanes are folded. */
  folded: Set<string>;
  scale: Scale;
  chosen?: KeyName;
  evidence: Place[];
}

/** What the open lanes show. A server's lane leaves out its dealings with the clients that are folded. */
function unfoldedPart(stretch: Stretch, { sources, lanes, folded }: Props): Stretch {
  if (folded.size === 0) return stretch;
  const isOpen = ({ source }: { source: number }): boolean =>
    lanes.open.some((lane) => lane.source === source);
  // A server need not name the client of a timeline, and then only the clients' own events tell.
  const ofClients = Map.groupBy(
    stretch.events.filter(({ tick, source }) => tick && sources[source]?.role !== "server"),
    isOpen,
  );
  const [shown, hidden] = [true, false].map(
    (open) => new Set(ofClients.get(open)?.map(({ tick }) => tick?.timeline)),
  );
  const isFolded = ({ client, timeline }: Tick): boolean =>
    client ? folded.has(client) : Boolean(hidden?.has(timeline) && !shown?.has(timeline));
  return {
    ...stretch,
    events: stretch.events.filter((event) => isOpen(event) && !(event.tick && isFolded(event.tick))),
    keys: new Map([...stretch.keys].filter(([, key]) => isOpen(key) && !folded.has(key.client))),
    messages: stretch.messages.filter(({ sent, received }) => isOpen(sent) && isOpen(received)),
  };
}

/** A stroke for each pixel in which a source has an event. */
function rugOf(stretch: Stretch, lane: Lane, scale: Scale): string {
  const own = stretch.events.filter(({ source, time }) => source === lane.source && scale.shows(time));
  return [...new Set(own.map(({ time }) => Math.round(scale.x(time))))]
    .map((x) => `M${x} ${lane.top + lane.height}v-4`)
    .join("");
}

function EveryEvent({
  stretch,
  sources,
  lanes: { open },
  scale,
  chosen,
  evidence,
}: Props & { stretch: Stretch }) {
  const { keyLanes, tickLanes } = shareLanes(open, sources);
  const rows = layOutRows(tickLanes, stretch, scale);
  const keys = [...stretch.keys.values()];
  const bars = layOutBars(keyLanes, keys, scale);
  const chain = keys
    .filter((key) => isSameKey(key, chosen) && scale.shows(key.from, key.to))
    .flatMap((key) => chainOf(stretch, key));
  const cited = stretch.events.filter((event) => evidence.some(({ rank }) => rank === event.rank));
  return (
    <>
      <path class="rug" d={open.map((lane) => rugOf(stretch, lane, scale)).join("")} />
      <TickRows rows={rows} scale={scale} />
      <Endings stretch={stretch} lanes={open} scale={scale} />
      <Marks stretch={stretch} lanes={open} bars={bars} scale={scale} chain={chain} chosen={chosen} />
      <Rollbacks
        stretch={stretch}
        lanes={keyLanes}
        scale={scale}
        chosen={chain.length > 0 ? chosen : undefined}
      />
      {cited.map((event) => {
        const { source, key, time } = event;
        const { top = 0, height = 0 } = open.find((each) => each.source === source) ?? {};
        const y = levelOf(rows, event) ?? bars.get(keyId(source, key))?.y ?? top + height - 11;
        return <circle class="evidence" cx={scale.x(time)} cy={y} r={10} />;
      })}
    </>
  );
}

/** All that is in the lanes. It does not depend on the cursor. */
export function Drawing(props: Props) {
  const { scene, sources, lanes, scale } = props;
  const { stretch, digest } = scene;
  const { keyLanes, tickLanes } = shareLanes(lanes.open, sources);
  return (
    <g>
      {stretch ? (
        <EveryEvent {...props} stretch={unfoldedPart(stretch, props)} />
      ) : (
        digest && (
          <>
            <KeyCounts digest={digest} lanes={keyLanes} scale={scale} />
            <TickCounts digest={digest} lanes={tickLanes} scale={scale} />
          </>
        )
      )}
      {lanes.folded.length > 0 && <Fold scene={scene} lanes={lanes.folded} scale={scale} />}
    </g>
  );
}
