import { useEffect, useRef, useState } from "preact/hooks";
import { readAddress, writeAddress, type Address } from "./address";
import type { KeyName, MatchEvent, Outline, Place, PlacedFinding } from "./data/documents";
import { clamp, type Reader, type Span } from "./data/reader";
import { messageOf, useLatest, useLoaded } from "./hooks";

/** What the user has chosen to look at. */
export interface View {
  cursor: Place;
  span: Span;
  /** The one that is compared with the server. */
  client: string;
  finding?: string;
  key?: KeyName;
  actor?: string;
  attribute?: string;
  search: string;
  type: string;
  only: string;
  playing: boolean;
  speed: number;
  /** The cursor stays at the end as the match grows. */
  following: boolean;
  /** Nothing has been chosen yet, so the worst finding may be. */
  untouched: boolean;
  notice?: string;
}

/** The view, and the ways to change it. */
export interface Controls {
  reader: Reader;
  view: View;
  /** The one at the cursor. */
  event?: MatchEvent;
  change: (change: Partial<View>) => void;
  /** Moves the cursor, and the timeline if it must. */
  go: (place: Place, change?: Partial<View>) => void;
  /** The same, once the place is known. Moves happen in the order asked, each from where the last one ended. */
  move: (
    find: (view: View) => Promise<(Place & { also?: Partial<View> }) | undefined>,
    change?: Partial<View>,
  ) => void;
  choose: (finding: PlacedFinding) => void;
  show: (span: Span) => void;
}

/** The chosen client and the server. Either is -1 if the match has none. */
export function comparedSources({ sources }: Outline, view: View): number[] {
  return [
    sources.findIndex(({ name }) => name === view.client),
    sources.findIndex(({ role }) => role === "server"),
  ];
}

export function predictsByTicksAlone({ sources }: Outline): boolean {
  return sources.some(({ ticks }) => ticks) && !sources.some(({ keys }) => keys);
}

const NARROWEST = 0.005;

function within(outline: Outline, { from, to }: Span): Span {
  const whole = Math.max(outline.duration, 0.1);
  const width = clamp(to - from, NARROWEST, whole * 1.1);
  const start = clamp(from, -width * 0.04, Math.max(-width * 0.04, whole - width * 0.92));
  return { from: start, to: start + width };
}

function revealing(span: Span, time: number): Span {
  const width = span.to - span.from;
  if (time >= span.from && time <= span.to) return span;
  const from = time - width * (time > span.to ? 0.3 : 0.7);
  return { from, to: from + width };
}

/** About a slice's worth, which is as much as can be read. */
function comfortableWidth(outline: Outline): number {
  return clamp((outline.duration / outline.sliceTimes.length) * 0.75, 0.2, 8);
}

function firstView(outline: Outline, address: Address): View {
  const [from, to] = [Number(address.from), Number(address.to)];
  const [, client, issue] = /^(.+):(-?\d+)$/.exec(address.key ?? "") ?? [];
  const clients = outline.sources.filter(({ role }) => role !== "server");
  const width = outline.sliceTimes.length === 1 ? outline.duration * 1.1 : comfortableWidth(outline);
  return {
    cursor: { rank: 0, time: 0 },
    span: within(
      outline,
      Number.isFinite(to - from) ? { from, to } : { from: -1, to: Math.max(width, 0.1) - 1 },
    ),
    client: (clients.find(({ name }) => name === address.client) ?? clients[0])?.name ?? "",
    finding: address.finding,
    key: client ? { client, issue: Number(issue) } : undefined,
    actor: address.actor,
    attribute: address.attribute,
    search: address.search ?? "",
    type: address.type ?? "",
    only: address.only ?? "",
    playing: false,
    speed: 1,
    following: false,
    untouched: !address.seq,
  };
}

function addressOf(outline: Outline, view: View, event: MatchEvent | undefined): Address {
  const { finding, client, actor, attribute, search, type, only, span } = view;
  if (view.untouched) return { match: outline.name, finding };
  const at = event && { source: outline.sources[event.source]?.name, seq: String(event.seq) };
  const times = { from: span.from.toFixed(4), to: span.to.toFixed(4) };
  const key = view.key && `${view.key.client}:${view.key.issue}`;
  return { match: outline.name, finding, ...at, ...times, key, client, actor, attribute, search, type, only };
}

/** The timeline shows the finding's evidence, and the plot what the evidence changed. */
async function viewOfFinding(
  reader: Reader,
  { finding, place, cited }: PlacedFinding,
): Promise<Partial<View>> {
  const { outline } = reader;
  const near = cited.filter(({ rank }) => Math.abs(rank - place.rank) < outline.sliceEvents * 8);
  const times = [place, ...near].map(({ time }) => time);
  const [from, to] = [Math.min(...times), Math.max(...times)];
  const margin = Math.max((to - from) * 0.6, Math.min(0.25, comfortableWidth(outline) / 4));
  const events = await Promise.all([place, ...cited].map(({ rank }) => reader.event(rank)));
  const keys = await Promise.all(events.map(async (event) => event && reader.keyOf(event)));
  const key = keys.find((each) => each && each.number === (finding.key ?? each.number));
  const changed = events.find((event) => event?.values);
  const client = outline.sources.find(
    ({ name, role }) => role !== "server" && (name === finding.source || name === key?.client),
  );
  return {
    finding: finding.id,
    key,
    span: within(outline, { from: from - margin, to: to + margin }),
    actor: changed?.actor ?? finding.actor,
    attribute: changed?.values?.[0]?.[0],
    ...(client && { client: client.name }),
  };
}

export function useControls(reader: Reader): Controls {
  const [address] = useState(() => (readAddress().match === reader.outline.name ? readAddress() : {}));
  const [view, setView] = useState(() => firstView(reader.outline, address));
  const latest = useRef(view);
  const latestReader = useLatest(reader);
  const moves = useRef(Promise.resolve());
  const event = useLoaded(() => reader.event(view.cursor.rank), [reader, view.cursor.rank]).value;

  const change = (changes: Partial<View>): void => {
    setView((latest.current = { ...latest.current, untouched: false, notice: undefined, ...changes }));
  };
  const go = ({ rank, time }: Place, changes: Partial<View> = {}): void => {
    const span = within(latestReader.current.outline, revealing(latest.current.span, time));
    change({ cursor: { rank, time }, span, playing: false, following: false, ...changes });
  };
  const inTurn = (work: () => Promise<void>): void => {
    moves.current = moves.current
      .then(work)
      .catch((error) => change({ notice: messageOf(error), playing: false }));
  };
  const move: Controls["move"] = (find, changes) =>
    inTurn(async () => {
      const place = await find(latest.current);
      if (place) go(place, { ...changes, ...place.also });
    });

  useEffect(() => {
    if (address.source && address.seq) {
      const { source, seq } = address;
      move(() => reader.find(source, Number(seq)));
    } else {
      // At the very first event there is no state yet to look at.
      inTurn(async () => {
        const [client] = comparedSources(reader.outline, view);
        const predicts = ({ source, key, tick, time }: MatchEvent): boolean =>
          source === client && (key ?? tick) !== undefined && time <= view.span.to;
        const first = await reader.seek(-1, 1, predicts, 1);
        const { untouched, span } = latest.current;
        if (first && untouched) go(first, { untouched, span });
      });
    }
  }, []);

  // When more of a match is read its clocks are aligned afresh, and every rank may change.
  const previous = useRef(reader);
  useEffect(() => {
    const old = previous.current;
    previous.current = reader;
    if (old === reader) return;
    inTurn(async () => {
      const { following, untouched, playing, span } = latest.current;
      if (untouched && old.outline.opening) return;
      if (following || untouched) {
        const width = Math.max(span.to - span.from, comfortableWidth(reader.outline));
        const end = await reader.placeAt(Infinity);
        go(end, { following: true, span: within(reader.outline, { from: end.time, to: end.time + width }) });
      } else if (event && !playing) {
        const same = await reader.find(old.outline.sources[event.source]?.name ?? "", event.seq);
        if (same && latest.current.cursor.rank === event.rank)
          change({ cursor: { rank: same.rank, time: same.time } });
      }
    });
  }, [reader]);

  useEffect(() => {
    // Browsers limit how often the address may change.
    const timer = setTimeout(() => writeAddress(addressOf(reader.outline, view, event)), 120);
    return () => clearTimeout(timer);
  }, [view, event]);

  return {
    reader,
    view,
    event,
    change,
    go,
    move,
    choose: (finding) => inTurn(async () => go(finding.place, await viewOfFinding(reader, finding))),
    show: (span) => change({ span: within(reader.outline, span), following: false }),
  };
}
