// Between a view and its address.
import type { Address } from "./address";
import type { MatchEvent, Outline } from "./data/documents";
import type { Reader, Span } from "./data/reader";
import { termText } from "./data/search";
import { isFile } from "./data/feed";
import {
  around,
  clientAmong,
  clientOf,
  clientsOf,
  comfortableWidth,
  covers,
  within,
  type View,
} from "./view";

export function addressOf(outline: Outline, view: View, event: MatchEvent | undefined): Address {
  const { finding, client, actor, attribute, search, span, cursor } = view;
  return {
    match: outline.name,
    finding,
    ...(event && { source: outline.sources[event.source]?.name, seq: String(event.seq) }),
    at: cursor.time === event?.time ? undefined : String(cursor.time),
    from: span.from.toFixed(4),
    to: span.to.toFixed(4),
    key: view.key && `${view.key.client}:${view.key.issue}`,
    client,
    actor,
    attribute,
    search,
  };
}

function spanIn(address: Address): Span | undefined {
  const [from, to] = [Number(address.from), Number(address.to)];
  return Number.isFinite(to - from) ? { from, to } : undefined;
}

/** All that can be told without reading an event. */
export function firstView(outline: Outline, address: Address): View {
  const [, client, issue] = /^(.+):(-?\d+)$/.exec(address.key ?? "") ?? [];
  const width = outline.sliceTimes.length === 1 ? outline.duration * 1.1 : comfortableWidth(outline);
  // Addresses from the first release have these two filters apart from the search.
  const filters = [
    address.only && termText("source", address.only),
    address.type && termText("type", address.type),
  ];
  return {
    cursor: { rank: 0, time: 0 },
    span: within(outline, spanIn(address) ?? { from: -1, to: Math.max(width, 0.1) - 1 }),
    client: clientAmong(outline, [address.client, address.source]) ?? clientsOf(outline)[0]?.name ?? "",
    finding: address.finding,
    key: client ? { client, issue: Number(issue) } : undefined,
    actor: address.actor,
    attribute: address.attribute,
    search: [...filters, address.search].filter(Boolean).join(" "),
    playing: false,
    speed: 1,
    following: false,
    untouched: (address.seq ?? address.source ?? address.from ?? address.client) === undefined,
    entries: 0,
  };
}

async function landingOnEvent(reader: Reader, view: View, address: Address): Promise<Partial<View>> {
  const { outline } = reader;
  const { source = "", seq = "" } = address;
  const absent = `${source} has no event #${seq} in this ${isFile ? "file" : "match"}.`;
  const event = /^\d{1,15}$/.test(seq) ? await reader.find(source, Number(seq)) : undefined;
  if (!event) return { notice: absent };
  const between = address.at === undefined ? undefined : await reader.placeAt(Number(address.at) || 0);
  const { rank, time } = between?.rank === event.rank ? between : event;
  const isInSight = spanIn(address) !== undefined || covers(view.span, time);
  return {
    cursor: { rank, time },
    span: isInSight ? view.span : within(outline, around(time, view.span.to - view.span.from)),
    client: clientAmong(outline, [address.client, clientOf(outline, event)]) ?? view.client,
    notice: event.seq === Number(seq) ? undefined : `${absent} The cursor is at #${event.seq} instead.`,
  };
}

/** At the very first event there is no state yet to look at. */
async function landingAtStart(reader: Reader, view: View): Promise<Partial<View>> {
  const predicts = ({ source, key, tick, time }: MatchEvent): boolean =>
    reader.outline.sources[source]?.name === view.client &&
    (key ?? tick) !== undefined &&
    covers(view.span, time);
  const start = await reader.placeAt(view.span.from);
  const first = await reader.seek(start.rank - 1, 1, predicts, 1);
  if (!first && view.span.from <= 0) return {};
  const { rank, time } = first ?? start;
  return { cursor: { rank, time } };
}

/** Where the address puts the cursor, with a notice of whatever it names that is not there. */
export async function landing(reader: Reader, view: View, address: Address): Promise<Partial<View>> {
  const { source, seq, client } = address;
  const hasSource = reader.outline.sources.some(({ name }) => name === source);
  const landed = await (hasSource && seq
    ? landingOnEvent(reader, view, address)
    : landingAtStart(reader, view));
  const notices = [
    source && !hasSource && `This match has no source called ${source}.`,
    seq && !source && `The address gives #${seq}, but no source to look for it in.`,
    client && !clientAmong(reader.outline, [client]) && `This match has no client called ${client}.`,
    landed.notice,
  ];
  return { ...landed, notice: notices.filter(Boolean).join(" ") || undefined };
}
