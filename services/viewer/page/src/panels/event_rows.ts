import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { MatchEvent } from "../data/documents";
import { range, type Reader } from "../data/reader";
import { searchOn, type Hits, type Search } from "../data/search";
import { readStretch } from "../data/stretch";
import { messageOf, useLoaded } from "../hooks";
import { counted, numeral } from "../wording";

const PAGE = 100;
const MARGIN = 8;
/** About so many pixels. */
const [ABOVE_ROWS, ROW_HEIGHT] = [500, 21];

interface Rows {
  events?: MatchEvent[];
  error?: string;
  summary: string;
  earlier?: () => void;
  later?: () => void;
}

/** The events around the cursor. The list stays put until the cursor nears an end of it. */
export function useNearbyRows(reader: Reader, rank: number): Rows {
  const around = (reach: number) => ({ first: Math.max(0, rank - reach), last: rank + reach });
  const [{ first, last }, setBounds] = useState(() => around(PAGE / 2));
  // Rows are the dearest part of a step. So it makes only those in sight, and the rest once the cursor rests.
  useLayoutEffect(() => {
    const inSight = Math.max(MARGIN, Math.ceil((innerHeight - ABOVE_ROWS) / ROW_HEIGHT / 2)) + 4;
    const nearAnEnd = rank < first + MARGIN || rank > last - MARGIN;
    if (nearAnEnd) setBounds(around(inSight));
    const wide = around(Math.max(inSight, PAGE / 2));
    const widen = (): void =>
      setBounds((old) => ({ first: Math.min(old.first, wide.first), last: Math.max(old.last, wide.last) }));
    const timer = nearAnEnd || last - first < PAGE ? setTimeout(widen, 300) : undefined;
    return () => clearTimeout(timer);
  }, [rank]);
  const { value, error } = useLoaded(async () => {
    const slices = range(reader.sliceOf(first), reader.sliceOf(last)).filter((slice) => reader.has(slice));
    return (await readStretch(reader, slices)).events.filter(
      (event) => event.rank >= first && event.rank <= last,
    );
  }, [reader, first, last]);
  return {
    events: value,
    error,
    summary: numeral(reader.outline.events),
    earlier: first > 0 ? () => setBounds({ first: Math.max(0, first - PAGE), last }) : undefined,
    later: last < reader.outline.events - 1 ? () => setBounds({ first, last: last + PAGE }) : undefined,
  };
}

export function useFoundRows(reader: Reader, search: Search | undefined): Rows {
  const id = JSON.stringify(search);
  const [latest, setLatest] = useState<Hits & { id: string; of: Reader; error?: string }>();
  const found = latest?.id === id ? latest : undefined;
  const [more, setMore] = useState({ id, wanted: PAGE });
  const wanted = more.id === id ? more.wanted : PAGE;
  const slices = reader.outline.sliceTimes.length;
  const isOver = ({ events, next }: Hits): boolean => next >= slices || events.length > wanted;
  useEffect(() => {
    let current = true;
    const look = async (what: Search): Promise<void> => {
      // A match that has grown is searched from its start. The old hits stay until the new have caught up.
      for (
        let hits: Hits = found?.of === reader ? found : { events: [], next: 0 };
        current && !isOver(hits);
      ) {
        hits = await searchOn(reader, what, hits);
        if (current && (isOver(hits) || hits.events.length >= (found?.events.length ?? 0)))
          setLatest({ ...hits, id, of: reader });
      }
    };
    if (search)
      look(search).catch(
        (error) =>
          current && setLatest({ events: [], next: slices, id, of: reader, error: messageOf(error) }),
      );
    return () => (current = false);
  }, [reader, id, wanted]);

  const count = found?.events.length ?? 0;
  const searched = found ? found.next / found.of.outline.sliceTimes.length : 0;
  const busy = searched < 1 && count <= wanted;
  return {
    events: useMemo(
      () => (busy && count === 0 ? undefined : found?.events.slice(0, wanted)),
      [found, wanted],
    ),
    error: found?.error,
    summary: busy
      ? `searched ${Math.floor(searched * 100)}%`
      : count > wanted
        ? `over ${wanted} hits`
        : counted(count, "hit"),
    later: count > wanted ? () => setMore({ id, wanted: wanted * 2 }) : undefined,
  };
}
