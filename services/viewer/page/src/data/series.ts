import type { AlignedData } from "uplot";
import type { Digest, MatchEvent } from "./documents";
import type { Reader } from "./reader";
import type { Stretch } from "./stretch";

/** What is plotted: one attribute, as each of some sources had it. */
export interface Plotted {
  sources: number[];
  actor?: string;
  attribute?: string;
}

/** By actor. The actor and the attribute that change most come first. */
export function attributesOf(stretch: Stretch | undefined): Map<string, string[]> {
  const changes = new Map<string, Map<string, number>>();
  const note = (actor: string, attribute: string, count: number): void => {
    const counts = changes.get(actor) ?? new Map<string, number>();
    changes.set(actor, counts.set(attribute, (counts.get(attribute) ?? 0) + count));
  };
  for (const { actor, attribute } of stretch?.slices[0]?.slice.values ?? []) note(actor, attribute, 0);
  for (const { actor = "", values = [] } of stretch?.events ?? [])
    for (const [name] of values) note(actor, name, 1);
  const busiestFirst = (counts: Map<string, number>): string[] =>
    [...counts].sort((a, b) => b[1] - a[1]).map(([name]) => name);
  const most = (counts: Map<string, number>): number => [...counts.values()].reduce((a, b) => Math.max(a, b));
  return new Map(
    [...changes]
      .sort((a, b) => most(b[1]) - most(a[1]))
      .map(([actor, counts]) => [actor, busiestFirst(counts)]),
  );
}

function takesAway({ fields, actor: about }: MatchEvent, actor: string | undefined): boolean {
  if (fields.type === "world_ended") return fields.client === undefined;
  return fields.type === "actor_destroyed" && about === actor;
}

/** A point for each change on either side. Changes within one frame share a time, and show as a spike. */
export function seriesOf(
  reader: Reader,
  stretch: Stretch,
  { sources, actor, attribute }: Plotted,
): AlignedData {
  const times: number[] = [];
  const lines = sources.map((): (number | null)[] => []);
  const add = (time: number, values: (number | null)[]): void => {
    times.push(time);
    lines.forEach((line, side) => line.push(values[side] ?? null));
  };
  for (const { number, slice } of stretch.slices) {
    const own = slice.values.filter((each) => each.actor === actor && each.attribute === attribute);
    const now = sources.map((source) => own.find((each) => each.source === source)?.value ?? null);
    const { from, to } = reader.spanOf(number);
    add(from, now);
    for (const event of slice.events) {
      const value = event.actor === actor && event.values?.find(([name]) => name === attribute);
      if (!(value || takesAway(event, actor)) || !sources.includes(event.source)) continue;
      now[sources.indexOf(event.source)] = value ? value[1] : null;
      add(event.time, now);
    }
    add(to, now);
    if (!reader.has(number + 1)) add(to, []);
  }
  return [times, ...lines];
}

/** Each column is a stroke from its least value to its most, so that no spike is lost. */
export function seriesOfDigest(digest: Digest, { sources, actor, attribute }: Plotted): AlignedData {
  const own = digest.series.filter((each) => each.actor === actor && each.attribute === attribute);
  const count = own[0]?.columns.length ?? 0;
  const timeOf = (point: number): number =>
    digest.from + ((digest.to - digest.from) * (Math.floor(point / 3) + 0.5)) / count;
  const lines = sources.map((source) => {
    const columns = own.find((each) => each.source === source)?.columns ?? [];
    return columns.flatMap(([least = null, most = least, last = least]) => [least, most, last]);
  });
  return [Array.from({ length: count * 3 }, (_, point) => timeOf(point)), ...lines];
}
