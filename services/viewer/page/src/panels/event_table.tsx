import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { MatchEvent, Place } from "../data/documents";
import { range, type Reader } from "../data/reader";
import { searchOn, type Hits, type Search } from "../data/search";
import { readStretch } from "../data/stretch";
import { messageOf, useLatest, useLoaded } from "../hooks";
import type { Controls } from "../view";
import { counted } from "../wording";
import { Status } from "./status";

const PAGE = 100;
const MARGIN = 10;

interface Rows {
  events?: MatchEvent[];
  error?: string;
  summary: string;
  earlier?: () => void;
  later?: () => void;
}

/** The events around the cursor. The list stays put until the cursor nears an end of it. */
function useNearbyRows(reader: Reader, rank: number): Rows {
  const around = () => ({ first: Math.max(0, rank - PAGE / 2), last: rank + PAGE / 2 });
  const [{ first, last }, setBounds] = useState(around);
  useLayoutEffect(() => {
    if (rank < first + MARGIN || rank > last - MARGIN) setBounds(around());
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
    summary: reader.outline.events.toLocaleString("en"),
    earlier: first > 0 ? () => setBounds({ first: Math.max(0, first - PAGE), last }) : undefined,
    later: last < reader.outline.events - 1 ? () => setBounds({ first, last: last + PAGE }) : undefined,
  };
}

function useFoundRows(reader: Reader, search: Search | undefined): Rows {
  const id = JSON.stringify(search);
  const [found, setFound] = useState<Hits & { error?: string }>();
  const [more, setMore] = useState({ id, wanted: PAGE });
  const wanted = more.id === id ? more.wanted : PAGE;
  const slices = reader.outline.sliceTimes.length;
  useEffect(() => setFound(undefined), [id]);
  useEffect(() => {
    let current = true;
    const look = async (what: Search): Promise<void> => {
      for (
        let hits: Hits = { events: [], next: 0 };
        current && hits.next < slices && hits.events.length <= wanted;
      ) {
        hits = await searchOn(reader, what, hits);
        if (current) setFound(hits);
      }
    };
    if (search)
      look(search).catch(
        (error) => current && setFound({ events: [], next: slices, error: messageOf(error) }),
      );
    return () => (current = false);
  }, [reader, id, wanted]);

  const count = found?.events.length ?? 0;
  const searched = (found?.next ?? 0) / slices;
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

function Filters({ controls: { view, change, reader } }: { controls: Controls }) {
  return (
    <>
      <input
        class="spacer"
        type="search"
        placeholder="Search"
        aria-label="Search the events"
        value={view.search}
        onInput={(event) => change({ search: event.currentTarget.value })}
      />
      <select
        aria-label="Source"
        value={view.only}
        onChange={(event) => change({ only: event.currentTarget.value })}
      >
        <option value="">All sources</option>
        {reader.outline.sources.map(({ name }) => (
          <option value={name}>{name}</option>
        ))}
      </select>
      <select
        aria-label="Type"
        value={view.type}
        onChange={(event) => change({ type: event.currentTarget.value })}
      >
        <option value="">All types</option>
        {reader.outline.types.map((type) => (
          <option value={type}>{type}</option>
        ))}
      </select>
    </>
  );
}

function Cells({ event, source }: { event: MatchEvent; source?: string }) {
  return (
    <>
      <td class="quiet number">{event.time.toFixed(3)}</td>
      <td class="clipped" title={source}>
        {source}
      </td>
      <td class="quiet number">#{event.seq}</td>
      <td title={JSON.stringify(event.fields, null, 1)}>
        {event.actor && <span class="quiet">{event.actor} </span>}
        {event.text}
        {event.change && <span class="change">{event.change}</span>}
      </td>
    </>
  );
}

export function EventTable({ controls, evidence }: { controls: Controls; evidence: Place[] }) {
  const { reader, view } = controls;
  const { sources } = reader.outline;
  const latest = useLatest(controls);
  const source = sources.findIndex(({ name }) => name === view.only);
  const search =
    view.search || view.type || source >= 0
      ? { text: view.search, type: view.type, source: source >= 0 ? source : undefined }
      : undefined;
  const nearby = useNearbyRows(reader, view.cursor.rank);
  const found = useFoundRows(reader, search);
  const { events, error, summary, earlier, later } = search ? found : nearby;
  const cells = useMemo(
    () => events?.map((event) => <Cells event={event} source={sources[event.source]?.name} />),
    [events],
  );

  const list = useRef<HTMLDivElement>(null);
  // Where the cursor was when more rows were asked for. Until it moves, the list is the user's to scroll.
  const browsingFrom = useRef<number>();
  const browse = (more: () => void) => () => {
    browsingFrom.current = view.cursor.rank;
    more();
  };
  useLayoutEffect(() => {
    const row = list.current?.querySelector<HTMLElement>("[aria-current=true]");
    if (!row || !list.current || browsingFrom.current === view.cursor.rank) return;
    browsingFrom.current = undefined;
    const above = row.offsetTop - list.current.scrollTop;
    const { clientHeight } = list.current;
    if (above < 24 || above > clientHeight - 48) list.current.scrollTop = row.offsetTop - clientHeight / 2;
  }, [view.cursor.rank, events]);

  return (
    <section class="card events" aria-label="Events">
      <div class="toolbar">
        <h2>
          Events <span class="quiet">{summary}</span>
        </h2>
        <Filters controls={controls} />
      </div>
      <div class="scrolls" ref={list}>
        {earlier && (
          <button class="more" onClick={browse(earlier)}>
            Earlier
          </button>
        )}
        {events?.length ? (
          <table>
            <tbody>
              {events.map((event, row) => (
                <tr
                  key={event.rank}
                  class={evidence.some(({ rank }) => rank === event.rank) ? "evidence" : ""}
                  aria-current={event.rank === view.cursor.rank}
                  onClick={() => latest.current.go(event)}
                >
                  {cells?.[row]}
                </tr>
              ))}
            </tbody>
          </table>
        ) : (
          <Status
            busy={!events && !error}
            title={
              error ?? (!events ? "Reading" : search ? "No event fits" : "This part was left out of the file")
            }
          />
        )}
        {later && (
          <button class="more" onClick={browse(later)}>
            Later
          </button>
        )}
      </div>
    </section>
  );
}
