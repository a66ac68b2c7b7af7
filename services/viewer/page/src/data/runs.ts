import type { Leaf, MatchEvent, Place, Tick } from "./documents";
import { range, type Reader } from "./reader";

export const PARTS = ["input", "before", "after"] as const;

/** A step, or a confirmation. A confirmation has at most `after`, which is its state. */
export interface Run extends Partial<Record<(typeof PARTS)[number], Leaf[]>> {
  event: MatchEvent;
  tick: Tick;
}

export interface Runs {
  own: Run;
  /** Of the same tick, in order. Only those with something to compare. */
  others: Run[];
}

/** How many slices on either side of the cursor's are looked through. */
const REACH = 2;

async function runOf(reader: Reader, event: MatchEvent, tick: Tick): Promise<Run> {
  const { ticks, tickValues } = await reader.states(reader.sliceOf(event.rank));
  const places = ticks.find(({ rank }) => rank === event.rank);
  const [input, before, after] = PARTS.map((part) => tickValues[places?.[part] ?? -1]);
  return { event, tick, input, before, after };
}

/** The latest step or confirmation by that rank, and the others of its tick that are near it or cited. */
export async function runsAt(reader: Reader, rank: number, cited: Place[]): Promise<Runs | undefined> {
  const event = await reader.seek(rank + 1, -1, ({ tick }) => tick !== undefined, REACH + 1);
  const tick = event?.tick;
  if (!event || !tick) return undefined;
  const middle = reader.sliceOf(event.rank);
  const numbers = new Set([
    ...range(middle - REACH, middle + REACH),
    ...cited.map((each) => reader.sliceOf(each.rank)),
  ]);
  const slices = await Promise.all(
    [...numbers].filter((slice) => reader.has(slice)).map((slice) => reader.events(slice)),
  );
  const namesakes = slices.flatMap(({ events }) =>
    events.filter((each) => each.tick?.timeline === tick.timeline),
  );
  // A server that names a client for a timeline shares it with that client alone.
  const clients = new Set(namesakes.map((each) => each.tick?.client));
  const ownerOf = (each: MatchEvent): string | undefined => {
    const name = each.tick?.client ?? reader.outline.sources[each.source]?.name;
    return clients.has(name) ? name : undefined;
  };
  const belongs = (each: MatchEvent): boolean =>
    each.tick?.number === tick.number && ownerOf(each) === ownerOf(event);
  const others = await Promise.all(
    namesakes
      .filter((each) => each.rank !== event.rank && belongs(each))
      .sort((a, b) => a.rank - b.rank)
      .flatMap((each) => (each.tick ? [runOf(reader, each, each.tick)] : [])),
  );
  return { own: await runOf(reader, event, tick), others: others.filter(({ after }) => after) };
}

/** What a finding cites; or else the source's own run before, which a replay puts right; or else another source's. */
export function likeliestMatch({ own, others }: Runs, cited: Place[]): Run | undefined {
  const isCited = ({ event }: Run): boolean => cited.some(({ rank }) => rank === event.rank);
  const isOwn = ({ event }: Run): boolean => event.source === own.event.source;
  const isEarlier = ({ event }: Run): boolean => event.rank < own.event.rank;
  return (
    (isCited(own) ? others.findLast(isCited) : undefined) ??
    others.findLast((run) => isOwn(run) && isEarlier(run)) ??
    others.findLast((run) => !isOwn(run) && isEarlier(run)) ??
    others.find((run) => !isOwn(run)) ??
    others[0]
  );
}
