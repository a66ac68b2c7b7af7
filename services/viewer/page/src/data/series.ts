import type { AlignedData } from "uplot";
import type { Digest, MatchEvent, Outline, Slice } from "./documents";
import type { Reader } from "./reader";
import type { Stretch } from "./stretch";

/** What is plotted: one attribute, as each of some sources had it. */
export interface Plotted {
  sources: number[];
  actor?: string;
  attribute?: string;
}

/** By actor: those that the outline names, and any others in the stretch. */
export function attributesOf({ actors }: Outline, stretch: Stretch | undefined): Map<string, string[]> {
  const names = new Map(actors.map(({ name, attributes }) => [name, new Set(attributes)]));
  const note = (actor: string, attribute: string): void =>
    void names.set(actor, (names.get(actor) ?? new Set<string>()).add(attribute));
  for (const { actor, attribute } of stretch?.slices[0]?.slice.values ?? []) note(actor, attribute);
  for (const { actor = "", values = [] } of stretch?.events ?? [])
    for (const [name] of values) note(actor, name);
  return new Map([...names].flatMap(([actor, own]) => (own.size > 0 ? [[actor, [...own]]] : [])));
}

function takesAway({ fields, actor: about }: MatchEvent, actor: string | undefined): boolean {
  if (fields.type === "world_ended") return fields.client === undefined;
  return fields.type === "actor_destroyed" && about === actor;
}

/** One for each plotted source. */
export type Values = (number | null)[];

/** Goes through a slice as far as `rank`, and gives the values by then. `visit` is told of each change. */
export function valuesIn(
  slice: Slice,
  { sources, actor, attribute }: Plotted,
  rank: number,
  visit?: (time: number, values: Values) => void,
): Values {
  const own = slice.values.filter((each) => each.actor === actor && each.attribute === attribute);
  const now = sources.map((source) => own.find((each) => each.source === source)?.value ?? null);
  for (const event of slice.events) {
    if (event.rank > rank) break;
    const value = event.actor === actor && event.values?.find(([name]) => name === attribute);
    if (!(value || takesAway(event, actor)) || !sources.includes(event.source)) continue;
    now[sources.indexOf(event.source)] = value ? value[1] : null;
    visit?.(event.time, now);
  }
  return now;
}

/** A point for each change on either side. Changes within one frame share a time, and show as a spike. */
export function seriesOf(reader: Reader, stretch: Stretch, plotted: Plotted): AlignedData {
  const times: number[] = [];
  const lines = plotted.sources.map((): Values => []);
  const add = (time: number, values: Values): void => {
    times.push(time);
    lines.forEach((line, side) => line.push(values[side] ?? null));
  };
  for (const { number, slice } of stretch.slices) {
    const { from, to } = reader.spanOf(number);
    add(from, valuesIn(slice, plotted, -1));
    add(to, valuesIn(slice, plotted, Infinity, add));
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
