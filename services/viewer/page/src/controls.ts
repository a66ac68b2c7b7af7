import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { pointsInside, writeAddress, type Address } from "./address";
import type { MatchEvent, Place, PlacedFinding } from "./data/documents";
import type { Reader, Span } from "./data/reader";
import { viewOfFinding } from "./finding_view";
import { messageOf, useLatest, useLoaded } from "./hooks";
import { comfortableWidth, covers, plottedAttribute, revealing, within, type View } from "./view";
import { addressOf, firstView, landing } from "./view_address";

/** The view, and the ways to change it. */
export interface Controls {
  reader: Reader;
  view: View;
  /** The one at the cursor. */
  event?: MatchEvent;
  change: (change: Partial<View>) => void;
  /** Moves the cursor, and the timeline if it must. During play it leaves a timeline that was panned away. */
  go: (place: Place, change?: Partial<View>) => void;
  /** The same, once the place is known. Moves happen in the order asked, each from where the last one ended. */
  move: (
    find: (view: View) => Promise<(Place & { also?: Partial<View> }) | undefined>,
    change?: Partial<View>,
  ) => void;
  /** Back undoes it, unless the page chose the finding on opening. */
  choose: (finding: PlacedFinding, onOpening?: boolean) => void;
  show: (span: Span) => void;
}

/** Keeps the address true to the view. */
function useAddressOf({ reader, view, event }: Controls): void {
  const entries = useRef(0);
  useLayoutEffect(() => {
    if (!view.arrival) entries.current = 0;
    if (!view.arrival || view.untouched) return;
    const isAtCursor = reader.has(reader.sliceOf(view.cursor.rank))
      ? event?.rank === view.cursor.rank
      : !event;
    if (!isAtCursor) return;
    writeAddress(view.arrival, addressOf(reader.outline, view, event), view.entries !== entries.current);
    entries.current = view.entries;
  }, [view, event]);
}

export function useControls(reader: Reader, address: Address): Controls {
  const [view, setView] = useState(() => firstView(reader.outline, address));
  const latest = useRef(view);
  const latestReader = useLatest(reader);
  const moves = useRef(Promise.resolve());
  const event = useLoaded(() => reader.event(view.cursor.rank), [reader, view.cursor.rank]).value;

  const change = (changes: Partial<View>): void => {
    const before = latest.current;
    // Each actor has its own busiest attribute, but clients are compared by the same one.
    const isOtherClient = changes.client !== undefined && changes.client !== before.client && before.arrival;
    const attribute = isOtherClient
      ? plottedAttribute(latestReader.current.outline, before)
      : before.attribute;
    setView((latest.current = { ...before, attribute, untouched: false, notice: undefined, ...changes }));
  };
  const go = ({ rank, time }: Place, changes: Partial<View> = {}): void => {
    const { span, cursor, playing } = latest.current;
    const isPannedAway = playing && "playing" in changes && !covers(span, cursor.time);
    const shown = isPannedAway ? span : within(latestReader.current.outline, revealing(span, time));
    change({ cursor: { rank, time }, span: shown, playing: false, following: false, ...changes });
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
  const choose: Controls["choose"] = (finding, onOpening) =>
    inTurn(async () => {
      const isNew = !onOpening && finding.finding.id !== latest.current.finding;
      const changes = await viewOfFinding(reader, finding);
      go(finding.place, { ...changes, entries: latest.current.entries + Number(isNew) });
    });

  const waitsForWhole = reader.outline.opening && pointsInside(address);
  useLayoutEffect(() => {
    if (waitsForWhole) return;
    inTurn(async () => {
      const { cursor, speed } = latest.current;
      const first = firstView(reader.outline, address);
      setView((latest.current = { ...first, cursor, speed }));
      const landed = await landing(reader, first, address).catch((error) => ({ notice: messageOf(error) }));
      change({ cursor: first.cursor, ...landed, untouched: latest.current.untouched, arrival: address });
    });
  }, [address, waitsForWhole]);

  // When more of a match is read its clocks are aligned afresh, and every rank may change.
  const previous = useRef({ reader, waitsForWhole });
  useEffect(() => {
    const { reader: old, waitsForWhole: hasJustLanded } = previous.current;
    previous.current = { reader, waitsForWhole };
    if (old === reader || hasJustLanded) return;
    inTurn(async () => {
      const { following, untouched, playing, span, finding } = latest.current;
      if (untouched && (old.outline.opening || finding)) return;
      if (following || untouched) {
        const width = Math.max(span.to - span.from, comfortableWidth(reader.outline));
        const end = await reader.placeAt(Infinity);
        go(end, { following: true, span: within(reader.outline, { from: end.time, to: end.time + width }) });
      } else if (event && !playing) {
        const same = await reader.find(old.outline.sources[event.source]?.name ?? "", event.seq);
        if (same && latest.current.cursor.rank === event.rank)
          change({ cursor: { rank: same.rank, time: same.time }, notice: latest.current.notice });
      }
    });
  }, [reader, waitsForWhole]);

  // As a match grows another attribute may become the busiest, which must not change the plot.
  useLayoutEffect(() => {
    const { outline } = previous.current.reader;
    const { attribute, untouched, notice } = latest.current;
    if (outline === reader.outline || untouched || attribute !== undefined) return;
    change({ attribute: plottedAttribute(outline, latest.current), notice });
  }, [reader]);

  const show = (span: Span): void => change({ span: within(reader.outline, span), following: false });
  const controls = { reader, view, event, change, go, move, choose, show };
  useAddressOf(controls);
  return controls;
}
