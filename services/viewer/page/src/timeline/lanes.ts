// Which sources get a lane, and where.
import type { Outline, Source } from "../data/documents";
import { comparedSources, type View } from "../view";

export const ROW = 19;
/** Above a lane's rows and below them. A client has more at its foot, where its rollbacks are marked. */
export const [MARGIN, FOOT] = [4, 12];
const FOLD = 32;
/** With more sources than this, lanes are folded. */
const MOST_UNFOLDED = 3;

export interface Lane {
  source: number;
  top: number;
  height: number;
  /** How much of it is below its rows. */
  foot: number;
}

export interface Lanes {
  open: Lane[];
  /** Thin ones, which share a strip below the others. */
  folded: Lane[];
  height: number;
}

/** From the top. The server goes in the middle, so that arrows are short. `cited` are the names in a finding. */
export function openSources(outline: Outline, view: View, cited: string[]): number[] {
  const { sources } = outline;
  const all = [...sources.keys()];
  if (sources.length <= MOST_UNFOLDED) {
    const clients = all.filter((source) => sources[source]?.role !== "server");
    return clients.toSpliced(
      Math.ceil(clients.length / 2),
      0,
      ...all.filter((each) => !clients.includes(each)),
    );
  }
  const wanted = [
    ...comparedSources(outline, view),
    ...all.filter((each) => cited.includes(sources[each]?.name ?? "")),
  ];
  const open = [...new Set(wanted)].filter((source) => source >= 0).slice(0, MOST_UNFOLDED);
  // A peer has no server, and is shown beside another peer.
  return open.length > 1 ? open : [...new Set([...open, ...all])].slice(0, 2);
}

function footOf(source: Source | undefined): number {
  return source?.role === "server" ? MARGIN : FOOT;
}

function heightOf(source: Source | undefined, count: number): number {
  return (count < 3 ? 6 : 5) * ROW + MARGIN + footOf(source);
}

/** Lanes shrink to fit the room. */
export function layOutLanes(sources: Source[], opened: number[], room = Infinity): Lanes {
  const others = [...sources.keys()].filter((source) => !opened.includes(source));
  const fold = others.length > 0 ? FOLD : 0;
  const heights = opened.map((source) => heightOf(sources[source], opened.length));
  const fit = Math.max(0.3, Math.min(1, (room - fold) / heights.reduce((a, b) => a + b, 0)));
  let bottom = 0;
  const open = opened.map((source, place) => {
    const height = Math.floor((heights[place] ?? 0) * fit);
    bottom += height;
    return { source, top: bottom - height, height, foot: footOf(sources[source]) };
  });
  const height = (fold - 2) / others.length;
  const folded = others.map((source, place) => ({
    source,
    top: bottom + 1 + place * height,
    height,
    foot: 0,
  }));
  return { open, folded, height: bottom + fold };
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
