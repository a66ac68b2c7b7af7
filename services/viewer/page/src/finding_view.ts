import type { PlacedFinding } from "./data/documents";
import type { Reader } from "./data/reader";
import { clientAmong, comfortableWidth, ownersOf, within, type View } from "./view";

/** Evidence that is further off than so many slices would make the timeline too wide to draw keys. */
const REACH = 12;

/** The timeline shows the finding's client and evidence, and the plot what the evidence changed. */
export async function viewOfFinding(reader: Reader, placed: PlacedFinding): Promise<Partial<View>> {
  const { outline } = reader;
  const { finding, place, cited } = placed;
  const near = cited.filter(({ rank }) => Math.abs(rank - place.rank) < outline.sliceEvents * REACH);
  const times = [place, ...near].map(({ time }) => time);
  const [from, to] = [Math.min(...times), Math.max(...times)];
  const margin = Math.max((to - from) * 0.6, Math.min(0.25, comfortableWidth(outline) / 4));
  const events = await Promise.all([place, ...cited].map(({ rank }) => reader.event(rank)));
  const keys = await Promise.all(events.map(async (event) => event && reader.keyOf(event)));
  const key = keys.find((each) => each && each.number === (finding.key ?? each.number));
  const changed = events.find((event) => event?.values && event.actor === (finding.actor ?? event.actor));
  const actor = changed?.actor ?? placed.actor;
  const client = clientAmong(outline, [
    finding.source,
    placed.client,
    key?.client,
    ...ownersOf(outline, actor),
  ]);
  return {
    finding: finding.id,
    key,
    span: within(outline, { from: from - margin, to: to + margin }),
    actor,
    attribute: finding.attribute ?? changed?.values?.[0]?.[0],
    ...(client && { client }),
  };
}
