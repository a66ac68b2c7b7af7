import type { ComponentChildren } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import type { Findings, ListedMatch } from "./data/documents";
import { useMatch, type OpenMatch } from "./data/following";
import type { Reader } from "./data/reader";
import { readStretch } from "./data/stretch";
import { useLoaded } from "./hooks";
import { useKeyboard } from "./keyboard";
import { EventTable } from "./panels/event_table";
import { FindingList } from "./panels/finding_list";
import { Plot } from "./panels/plot";
import { StatePanel } from "./panels/state_panel";
import { Notice, Status } from "./panels/status";
import { Transport } from "./panels/transport";
import { usePlayback } from "./stepping";
import { KeyBar } from "./timeline/key_bar";
import { Overview } from "./timeline/overview";
import { Timeline } from "./timeline/timeline";
import { useControls } from "./view";
import { counted } from "./wording";

/** More than this is too much to draw, or to make anything of. */
const MOST_SLICES_SHOWN = 32;

function caveats(reader: Reader, findings: Findings | undefined, live: boolean): string[] {
  const { events, sliceEvents } = reader.outline;
  const kept = reader.kept.reduce(
    (sum, slice) => sum + Math.min(sliceEvents, events - slice * sliceEvents),
    0,
  );
  const said = (live ? [] : (findings?.shortfalls ?? [])).map(
    ({ source, reason, unchecked }) =>
      `${source} ${reason}${unchecked ? `, so ${counted(unchecked, "rule")} could not be checked` : ""}.`,
  );
  if (findings?.absent) said.push(`No ${findings.absent} was recorded, so the two sides were not compared.`);
  if (kept < events) {
    said.unshift(
      `To stay small, this file keeps what surrounds the findings, and leaves out ${counted(events - kept, "event")} of ${events.toLocaleString("en")}.`,
    );
  }
  return said;
}

function Debugger({ reader, open, list }: { reader: Reader; open: OpenMatch; list: ComponentChildren }) {
  const controls = useControls(reader);
  const { view } = controls;
  const findings = useMemo(() => open.findings?.findings ?? [], [open.findings]);
  const chosen = findings.find(({ finding }) => finding.id === view.finding);
  const evidence = useMemo(() => (chosen ? [chosen.place, ...chosen.cited] : []), [chosen]);
  const live = Boolean(open.grew) && reader.outline.sources.some(({ stopped }) => !stopped);
  usePlayback(controls);
  useKeyboard(controls, findings);

  useEffect(() => {
    const first = chosen ?? findings[0];
    const isOver =
      reader.outline.sources.every(({ stopped }) => stopped) || first?.finding.severity === "error";
    if (view.untouched && first && (isOver || chosen)) controls.choose(first);
  }, [findings]);

  const shown = useMemo(() => reader.slicesIn(view.span), [reader, view.span.from, view.span.to]);
  const tooWide = shown.length > MOST_SLICES_SHOWN;
  const stretch = useLoaded(
    () => readStretch(reader, tooWide ? [] : shown),
    [reader, tooWide || shown.join()],
  );
  const problem = view.notice ?? open.error ?? stretch.error;
  const said = useMemo(() => caveats(reader, open.findings, live), [reader, open.findings, live]);

  return (
    <div class="body">
      <aside>
        {list}
        <FindingList controls={controls} findings={open.findings} />
      </aside>
      <main>
        {problem && <Notice severe text={problem} />}
        {said.length > 0 && <Notice text={said.join(" ")} />}
        <section class="card time" aria-label="Timeline">
          <Transport controls={controls} findings={findings} live={live} />
          <Overview controls={controls} findings={findings} />
          <Timeline
            controls={controls}
            stretch={stretch.value}
            tooWide={tooWide}
            findings={findings}
            evidence={evidence}
          />
          <KeyBar controls={controls} stretch={stretch.value} />
          <Plot controls={controls} stretch={stretch.value} />
        </section>
        <div class="lower">
          <StatePanel controls={controls} />
          <EventTable controls={controls} evidence={evidence} />
        </div>
      </main>
    </div>
  );
}

export function MatchView({ listed, list }: { listed: ListedMatch; list: ComponentChildren }) {
  const open = useMatch(listed);
  if (open.reader?.outline.events) return <Debugger reader={open.reader} open={open} list={list} />;
  return (
    <div class="body">
      <aside>{list}</aside>
      {open.error ? (
        <Status title="This match could not be read" detail={open.error} />
      ) : open.reader ? (
        <Status title="This match has no events" detail="They may have been pruned from the log." />
      ) : (
        <Status busy title="Reading the match" detail="Aligning its clocks and finding its keys." />
      )}
    </div>
  );
}
