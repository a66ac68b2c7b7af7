import type {
  Digest,
  Findings,
  Key,
  ListedMatch,
  MatchEvent,
  Outline,
  Place,
  PlacedFinding,
  Slice,
  States,
} from "./documents";
import { embeddedDocument, fetchDocument, isEmbedded, isFile, type Query } from "./feed";

export type Direction = 1 | -1;

/** What the timeline measures. Each frame, or each event, stands for a fixed share of a second. */
export type Unit = "time" | "frame" | "order";
export const COUNTS_PER_SECOND = 60;

export interface Span {
  from: number;
  to: number;
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

export function range(first: number, last: number): number[] {
  return Array.from({ length: Math.max(0, last - first + 1) }, (_, step) => first + step);
}

const MOST_CACHED = 160;

/** One edition of one match, read a slice at a time. */
export class Reader {
  private readonly cache = new Map<string, Promise<unknown>>();
  /** The slices that can be read. A file may lack some. */
  readonly kept: number[];
  /** The best that any source has. */
  readonly unit: Unit;

  private constructor(readonly outline: Outline) {
    this.kept = range(0, outline.sliceTimes.length - 1).filter((slice) => this.has(slice));
    const timings = outline.sources.map(({ timedBy }) => timedBy);
    this.unit = timings.includes(undefined) ? "time" : timings.includes("frame") ? "frame" : "order";
  }

  /** With `soonest`, a long match may give just its opening. */
  static async open({ name, edition }: ListedMatch, soonest: boolean): Promise<Reader> {
    return new Reader(
      await (isFile
        ? embeddedDocument<Outline>(`${edition}-outline`)
        : fetchDocument<Outline>("outline", { match: name, soonest: soonest ? 1 : undefined })),
    );
  }

  has(slice: number): boolean {
    const exists = slice >= 0 && slice < this.outline.sliceTimes.length;
    return exists && (!isFile || isEmbedded(`${this.outline.edition}-events-${slice}`));
  }

  sliceOf(rank: number): number {
    return Math.floor(rank / this.outline.sliceEvents);
  }

  /** The last slice to have begun by then. */
  sliceAt(time: number): number {
    return Math.max(
      0,
      this.outline.sliceTimes.findLastIndex((began) => began <= time),
    );
  }

  spanOf(slice: number): Span {
    const { sliceTimes, duration } = this.outline;
    return { from: sliceTimes[slice] ?? duration, to: sliceTimes[slice + 1] ?? duration };
  }

  events(slice: number): Promise<Slice> {
    return this.cached(`events-${slice}`, async () => {
      const read = await this.read<Slice>("events", slice, { slice });
      read.events.sort((a, b) => a.rank - b.rank);
      return read;
    });
  }

  states(slice: number): Promise<States> {
    return this.cached(`states-${slice}`, () => this.read("states", slice, { slice }));
  }

  /** A file holds one, of the whole match and its busiest attributes. */
  digest({ from, to }: Span, actor?: string, attribute?: string): Promise<Digest> {
    if (isFile) return this.cached("digest", () => this.read("digest", undefined, {}));
    const [from_ms, to_ms] = [Math.floor(from * 1e3), Math.ceil(Math.min(to, this.outline.duration) * 1e3)];
    return this.ask("digest", { from_ms: Math.max(0, from_ms), to_ms, actor, attribute });
  }

  /** Reads it ahead of need, so that a step into it does not wait. */
  prefetch(what: "events" | "states", slice: number): void {
    if (this.has(slice)) this[what](slice).catch(() => undefined);
  }

  findings(narrated: boolean): Promise<Findings> {
    return this.read("findings", undefined, { narrated: narrated ? 1 : undefined });
  }

  /** One that `findings` does not list. A file holds no such one. */
  async finding(id: string): Promise<PlacedFinding | undefined> {
    return isFile ? undefined : ((await this.ask<PlacedFinding | null>("finding", { id })) ?? undefined);
  }

  /** A file goes by a finding's place in the list. */
  canShrink(place: number): boolean {
    return !isFile || isEmbedded(`${this.outline.edition}-shrunk-${place}`);
  }

  shrunk(id: string, place: number): Promise<string> {
    return this.read("shrunk", place, { id });
  }

  async event(rank: number): Promise<MatchEvent | undefined> {
    const slice = this.sliceOf(rank);
    return this.has(slice) ? (await this.events(slice)).events[rank % this.outline.sliceEvents] : undefined;
  }

  async keyOf(event: MatchEvent): Promise<Key | undefined> {
    const { keys } = await this.events(this.sliceOf(event.rank));
    return keys.find(({ source, id }) => source === event.source && id === event.key);
  }

  /** That time, in whole microseconds as events have it, with the last event to have happened by then. */
  async placeAt(wanted: number): Promise<Place> {
    const time = clamp(Math.round(wanted * 1e6) / 1e6, 0, this.outline.duration);
    const slice = this.sliceAt(time);
    const events = this.has(slice) ? (await this.events(slice)).events : [];
    return {
      time,
      rank: events.findLast((event) => event.time <= time)?.rank ?? slice * this.outline.sliceEvents,
    };
  }

  /** That event, or else a near one of the same source. */
  async find(source: string, seq: number): Promise<MatchEvent | undefined> {
    if (!isFile) {
      const rank = await this.ask<number | null>("rank", { source, seq });
      return rank === null ? undefined : this.event(rank);
    }
    const place = this.outline.sources.findIndex(({ name }) => name === source);
    const next = await this.seek(-1, 1, (event) => event.source === place && event.seq >= seq, Infinity);
    return next ?? this.seek(this.outline.events, -1, (event) => event.source === place, Infinity);
  }

  /** The nearest event beyond `rank` that fits. It gives up after `reach` slices. */
  async seek(
    rank: number,
    direction: Direction,
    fits: (event: MatchEvent, slice: Slice) => boolean,
    reach = 100,
  ): Promise<MatchEvent | undefined> {
    const count = this.outline.sliceTimes.length;
    let number = clamp(this.sliceOf(rank), 0, count - 1);
    for (let read = 0; number >= 0 && number < count && read < reach; number += direction) {
      if (!this.has(number)) continue;
      ++read;
      const slice = await this.events(number);
      const isHit = (event: MatchEvent): boolean => (event.rank - rank) * direction > 0 && fits(event, slice);
      const hit = direction === 1 ? slice.events.find(isHit) : slice.events.findLast(isHit);
      if (hit) return hit;
    }
    return undefined;
  }

  ask<T>(name: string, query: Query): Promise<T> {
    const { name: match, edition, opening } = this.outline;
    return fetchDocument(name, { match, edition, opening: opening ? 1 : undefined, ...query });
  }

  private read<T>(name: string, number: number | undefined, query: Query): Promise<T> {
    if (!isFile) return this.ask(name, query);
    return embeddedDocument(`${this.outline.edition}-${name}${number === undefined ? "" : `-${number}`}`);
  }

  private cached<T>(id: string, load: () => Promise<T>): Promise<T> {
    const loading = (this.cache.get(id) as Promise<T> | undefined) ?? load();
    loading.catch(() => this.cache.delete(id));
    // A Map keeps the order of insertion, so its first is the least recently used.
    this.cache.delete(id);
    this.cache.set(id, loading);
    if (this.cache.size > MOST_CACHED) this.cache.delete(this.cache.keys().next().value ?? "");
    return loading;
  }
}
