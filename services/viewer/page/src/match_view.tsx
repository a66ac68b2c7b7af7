import type { ComponentChildren } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import type { Findings, ListedMatch } from "./data/documents";
import { useMatch, type OpenMatch } from "./data/following";
import type { Reader } from "./data/reader";
import { useKeyboard } from "./keyboard";
import { EventTable } from "./panels/event_table";
import { FindingList } from "./panels/finding_list";
import { Plot } from "./panels/plot";
import { StatePanel } from "./panels/state_panel";
import { Notice, Status } from "./panels/status";
import { TickPanel } from "./panels/tick_panel";
import { Transport } from "./panels/transport";
import { useScene } from "./scene";
import { usePlayback } from "./stepping";
import { KeyBar } from "./timeline/key_bar";
import { Overview } from "./timeline/overview";
import { Timeline } from "./timeline/timeline";
import { predictsByTicksAlone, useControls } from "./view";
import { counted, numeral } from "./wording";

function caveats(reader: Reader, findings: Findings | undefined, live: boolean): string[] {
  const { events, sliceEvents } = reader.outline;
  const kept = reader.kept.reduce(
    (sum, slice) => sum + Math.min(sliceEvents, events - slice * sliceEvents),
    0,
  );
  const shortfalls = live ? [] : (findings?.shortfalls ?? []);
  const said = shortfalls
    .filter(({ unchecked }) => unchecked > 0)
    .map(
      ({ source, reason, unchecked }) =>
        `${source} ${reason}, so ${counted(unchecked, "rule")} could not be checked.`,
    );
  // What falls short and is checked in full lacks only its end.
  const unfinished = shortfalls
    .filter(({ unchecked, ended }) => unchecked === 0 && !ended)
    .map(({ source }) => source);
  if (unfinished.length > 0) {
    const who = unfinished.length > 4 ? counted(unfinished.length, "source") : unfinished.join(", ");
    said.push(`No end was recorded for ${who}: the match is still going on, or was cut short.`);
  }
  if (findings?.absent) said.push(`No ${findings.absent} was recorded, so the two sides were not compared.`);
  const skipped = live ? [] : (findings?.skipped ?? []);
  for (const reason of new Set(skipped.map((each) => each.reason))) {
    const alike = skipped.filter((each) => each.reason === reason);
    const others = alike.length > 1 ? ` (like ${counted(alike.length - 1, "other source")})` : "";
    const rules = [...new Set(alike.flatMap((each) => each.rules))].join(", ");
    said.push(`${alike[0]?.source ?? ""}${others} ${reason}${rules && `; not checked: ${rules}`}.`);
  }
  for (const unit of ["frame", "event"]) {
    const names = reader.outline.sources.filter(({ timedBy }) => timedBy === unit).map(({ name }) => name);
    const who = names.length > 4 ? counted(names.length, "source") : names.join(", ");
    if (who) said.push(`No times were recorded for ${who}, so each ${unit} is drawn as 1/60 s.`);
  }
  if (kept < events) {
    said.unshift(
      `To stay small, this file keeps what surrounds the findings, and leaves out ${counted(events - kept, "event")} of ${numeral(events)}.`,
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

  const scene = useScene(controls);
  const ticksAlone = predictsByTicksAlone(reader.outline);
  const problem = view.notice ?? open.error ?? scene.error;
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
          <Timeline controls={controls} scene={scene} findings={findings} evidence={evidence} />
          <KeyBar controls={controls} scene={scene} />
          {(!ticksAlone || scene.attributes.size > 0) && <Plot controls={controls} scene={scene} />}
        </section>
        <div class="lower">
          {(ticksAlone && scene.attributes.size === 0) || controls.event?.tick ? (
            <TickPanel controls={controls} evidence={evidence} />
          ) : (
            <StatePanel controls={controls} />
          )}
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
        <Status failed title="This match could not be read" detail={open.error} />
      ) : open.reader ? (
        <Status title="This match has no events" detail="They may have been pruned from the log." />
      ) : (
        <Status busy title="Reading the match" detail="Aligning its clocks and finding its keys." />
      )}
    </div>
  );
}
