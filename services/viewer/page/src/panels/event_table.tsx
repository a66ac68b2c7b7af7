import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { MatchEvent, Place, Source } from "../data/documents";
import { useLatest } from "../hooks";
import type { Controls } from "../view";
import { counted } from "../wording";
import { useFoundRows, useNearbyRows } from "./event_rows";
import { Status } from "./status";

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
  const { kind, depth = 0 } = event.tick ?? {};
  return (
    <>
      <td class="quiet number">{event.time.toFixed(3)}</td>
      <td class="clipped" title={source}>
        {source}
      </td>
      <td class="quiet number">#{event.seq}</td>
      <td title={JSON.stringify(event.fields, null, 1)}>
        {event.actor && <span class="quiet">{event.actor} </span>}
        {depth > 0 ? (
          <span class="predicted" title="Simulated again">
            {event.text}
          </span>
        ) : (
          event.text
        )}
        {kind === "rollback" && <span class="change">rolls back {counted(depth, "tick")}</span>}
        {event.change && <span class="change">{event.change}</span>}
      </td>
    </>
  );
}

/** The widths of the time, the source and the seq. */
function columnsOf(events: MatchEvent[], sources: Source[]): string {
  const longest = (texts: string[]): number => texts.reduce((most, text) => Math.max(most, text.length), 0);
  const time = longest(events.map((event) => event.time.toFixed(3)));
  const source = Math.min(14, longest(sources.map(({ name }) => name)));
  const seq = longest(events.map((event) => `#${event.seq}`));
  return `${time + 2}ch ${source + 2}ch ${seq + 2}ch`;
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
        {events?.length !== 0 && earlier && (
          <button class="more" onClick={browse(earlier)}>
            Earlier
          </button>
        )}
        {events?.length ? (
          <table style={{ "--columns": columnsOf(events, sources) }}>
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
            failed={error !== undefined}
            title={
              error ?? (!events ? "Reading" : search ? "No event fits" : "This part was left out of the file")
            }
          />
        )}
        {events?.length !== 0 && later && (
          <button class="more" onClick={browse(later)}>
            Later
          </button>
        )}
      </div>
    </section>
  );
}
