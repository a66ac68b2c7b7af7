import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Controls } from "../controls";
import type { MatchEvent, Place } from "../data/documents";
import { parseSearch, withTerm } from "../data/search";
import { clientAmong, comparing } from "../view";
import { Cells, columnsOf } from "./event_cells";
import { useFoundRows, useNearbyRows } from "./event_rows";
import { SearchBox } from "./search_box";
import { Status } from "./status";

/** A rank will not do, since ranks change as a match grows. */
function idOf({ source, seq }: MatchEvent): string {
  return `${source} ${seq}`;
}

export function EventTable({ controls, evidence }: { controls: Controls; evidence: Place[] }) {
  const { reader, view } = controls;
  const { outline, unit } = reader;
  const { sources } = outline;
  const isCited = (event: MatchEvent): boolean => evidence.some(({ rank }) => rank === event.rank);
  const search = useMemo(() => parseSearch(view.search, outline), [view.search, outline]);
  const nearby = useNearbyRows(reader, view.cursor.rank);
  const found = useFoundRows(reader, search);
  const { events, error, summary, earlier, later } = search ? found : nearby;
  const cells = useMemo(
    () =>
      events?.map((event) => <Cells event={event} source={sources[event.source]?.name ?? ""} unit={unit} />),
    [events],
  );

  // A name filters by it. The rest of a row goes to its event, and to its client unless the finding cites it.
  const onClick = (click: MouseEvent, event: MatchEvent): void => {
    const term = (click.target as Element).closest("[data-term]")?.getAttribute("data-term");
    const client = isCited(event) ? undefined : clientAmong(outline, [sources[event.source]?.name]);
    if (term) controls.change({ search: withTerm(view.search, term) });
    else controls.go(event, comparing(view, client));
  };

  const list = useRef<HTMLDivElement>(null);
  // The list goes to the cursor's row once. Then it is the user's to scroll, however it grows, until the cursor moves.
  const shown = useRef<string>();
  const isBrowsing = useRef(false);
  const browse = (more: () => void) => () => {
    isBrowsing.current = true;
    more();
  };
  useLayoutEffect(() => {
    const row = list.current?.querySelector<HTMLElement>("[aria-current=true]");
    const event = events?.find(({ rank }) => rank === view.cursor.rank);
    if (!row || !event || !list.current || (search && view.following)) return;
    const at = `${idOf(event)} ${view.search}`;
    if (shown.current === at && (search || isBrowsing.current)) return;
    [shown.current, isBrowsing.current] = [at, false];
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
        <SearchBox controls={controls} />
      </div>
      <div class="scrolls" ref={list}>
        {events?.length !== 0 && earlier && (
          <button class="more" onClick={browse(earlier)}>
            Earlier
          </button>
        )}
        {events?.length ? (
          <table style={{ "--columns": columnsOf(events, sources, unit) }}>
            <tbody>
              {events.map((event, row) => (
                <tr
                  key={idOf(event)}
                  class={isCited(event) ? "evidence" : ""}
                  aria-current={event.rank === view.cursor.rank}
                  onClick={(click) => onClick(click, event)}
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
