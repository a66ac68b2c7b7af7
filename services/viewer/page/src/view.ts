import type { Address } from "./address";
import type { Actor, KeyName, MatchEvent, Outline, Place, Source } from "./data/documents";
import { clamp, type Span } from "./data/reader";
import { byName } from "./wording";

/** What the user has chosen to look at. */
export interface View {
  cursor: Place;
  span: Span;
  /** The one that is compared with the server. */
  client: string;
  finding?: string;
  key?: KeyName;
  /** With none, the plot and the state follow the client's own. */
  actor?: string;
  attribute?: string;
  search: string;
  playing: boolean;
  speed: number;
  /** The cursor stays at the end as the match grows. */
  following: boolean;
  /** Nothing has been chosen yet, so the worst finding may be. */
  untouched: boolean;
  notice?: string;
  /** The address that the view began from, once the cursor has got there. */
  arrival?: Address;
  /** How many entries for Back it has made since. */
  entries: number;
}

export function clientsOf({ sources }: Outline): Source[] {
  return sources.filter(({ role }) => role !== "server").sort((a, b) => byName(a.name, b.name));
}

/** The first of those names that is a client's. */
export function clientAmong(outline: Outline, names: (string | undefined)[]): string | undefined {
  return names.find((wanted) => clientsOf(outline).some(({ name }) => name === wanted));
}

/** The client that wrote the event, or that the server wrote it about. */
export function clientOf(outline: Outline, { source, fields, actor }: MatchEvent): string | undefined {
  const named = typeof fields.client === "string" ? fields.client : undefined;
  return clientAmong(outline, [outline.sources[source]?.name, named, ...ownersOf(outline, actor)]);
}

/** The chosen client and its server. Either is -1 if the match has none. */
export function comparedSources({ sources }: Outline, view: View): number[] {
  const client = sources.findIndex(({ name }) => name === view.client);
  return [client, sources[client]?.server ?? sources.findIndex(({ role }) => role === "server")];
}

/** The changes that compare that client instead. What was chosen of the last one is let go. */
export function comparing(view: View, client = view.client): Partial<View> {
  return client === view.client ? {} : { client, actor: undefined, key: undefined, finding: undefined };
}

export function ownersOf({ actors }: Outline, actor: string | undefined): string[] {
  return actors.find(({ name }) => name === actor)?.owners ?? [];
}

/** The chosen actor; or else the client's own, as of the cursor if it has had several; or else the busiest. */
export function followedActor({ actors }: Outline, { actor, client, cursor }: View): string | undefined {
  const own = actors.filter(({ owners }) => owners.includes(client));
  const distance = ({ from, to, attributes }: Actor): number =>
    attributes.length === 0 ? 2e9 : from > cursor.time ? 1e9 + from : Math.max(0, cursor.time - to);
  const [nearest] = own.sort((a, b) => distance(a) - distance(b));
  return actor ?? (nearest ?? actors.find(({ attributes }) => attributes.length > 0))?.name;
}

/** An attribute that was chosen with its actor stays. One that is left from another client's must be this one's too. */
export function plottedAttribute(outline: Outline, view: View): string | undefined {
  const actor = followedActor(outline, view);
  const outlined = outline.actors.find(({ name }) => name === actor)?.attributes ?? [];
  return view.attribute && (view.actor || outlined.includes(view.attribute)) ? view.attribute : outlined[0];
}

export function predictsByTicksAlone({ sources }: Outline): boolean {
  return sources.some(({ ticks }) => ticks) && !sources.some(({ keys }) => keys);
}

const NARROWEST = 0.005;

export function within(outline: Outline, { from, to }: Span): Span {
  const whole = Math.max(outline.duration, 0.1);
  const width = clamp(to - from, NARROWEST, whole * 1.1);
  const start = clamp(from, -width * 0.04, Math.max(-width * 0.04, whole - width * 0.92));
  return { from: start, to: start + width };
}

export function covers({ from, to }: Span, time: number): boolean {
  return time >= from && time <= to;
}

export function around(time: number, width: number): Span {
  return { from: time - width / 2, to: time + width / 2 };
}

export function revealing(span: Span, time: number): Span {
  if (covers(span, time)) return span;
  const width = span.to - span.from;
  const from = time - width * (time > span.to ? 0.3 : 0.7);
  return { from, to: from + width };
}

/** As much as can be read: about a slice's worth, or more if most of each slice is of folded lanes. */
export function comfortableWidth({ duration, sliceTimes, sources }: Outline): number {
  return clamp(
    (duration / sliceTimes.length) * clamp(sources.length / 3, 1, 6) * (sources.length > 3 ? 1.5 : 0.75),
    0.2,
    8,
  );
}
