import { useEffect, useMemo } from "preact/hooks";
import { revisit, type Address } from "./address";
import { caveats } from "./caveats";
import { useControls } from "./controls";
import { useFindings } from "./data/chosen_finding";
import type { ListedMatch, Outline } from "./data/documents";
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
import { predictsByTicksAlone } from "./view";

/** A client that crashed never stops, so where there is a server it is the server that ends a match. */
function hasEnded({ sources }: Outline): boolean {
  const servers = sources.filter(({ role }) => role === "server");
  return (servers.length > 0 ? servers : sources).every(({ stopped }) => stopped);
}

function Debugger({ reader, open, address }: { reader: Reader; open: OpenMatch; address: Address }) {
  const controls = useControls(reader, address);
  const { view } = controls;
  const { findings, chosen, absence } = useFindings(reader, open.findings, view.finding);
  const evidence = useMemo(() => (chosen ? [chosen.place, ...chosen.cited] : []), [chosen]);
  const live = open.isGrowing && !hasEnded(reader.outline);
  usePlayback(controls);
  useKeyboard(controls, findings);

  useEffect(() => {
    const [worst] = findings;
    const canWait = !hasEnded(reader.outline) && worst?.finding.severity !== "error";
    const first = view.finding ? chosen : canWait ? undefined : worst;
    if (view.arrival && view.untouched && first) controls.choose(first, true);
  }, [findings, view.arrival]);

  const scene = useScene(controls);
  const hasPlot = !predictsByTicksAlone(reader.outline) || scene.plotted.attribute !== undefined;
  const problem = [absence, view.notice ?? open.error ?? scene.error].filter(Boolean).join(" ");
  const hasFailed = open.error !== undefined;
  const said = useMemo(() => caveats(reader, open.findings), [reader, open.findings]);

  return (
    <>
      <main>
        {problem && <Notice severe text={problem} />}
        {said && <Notice text={said} />}
        <section class="card time" aria-label="Timeline">
          <Transport controls={controls} findings={findings} live={live} />
          <Overview controls={controls} findings={findings} hasFailed={hasFailed} />
          <Timeline
            controls={controls}
            scene={scene}
            findings={findings}
            chosen={chosen}
            evidence={evidence}
          />
          <KeyBar controls={controls} scene={scene} />
          {hasPlot && <Plot controls={controls} scene={scene} />}
        </section>
        <div class="lower">
          {!hasPlot || controls.event?.tick ? (
            <TickPanel controls={controls} evidence={evidence} />
          ) : (
            <StatePanel controls={controls} />
          )}
          <EventTable controls={controls} evidence={evidence} />
        </div>
      </main>
      <FindingList {...{ controls, checked: open.findings, findings, chosen, hasFailed }} />
    </>
  );
}

export function MatchView({
  listed,
  address,
  online,
}: {
  listed: ListedMatch;
  address: Address;
  online: boolean;
}) {
  const open = useMatch(listed, address, online);
  if (open.reader?.outline.events) return <Debugger reader={open.reader} open={open} address={address} />;
  return (
    <main>
      {open.error ? (
        <Status failed title="This match could not be read" detail={open.error}>
          <button onClick={() => revisit()}>Try again</button>
        </Status>
      ) : open.reader ? (
        <Status title="This match has no events" detail="They may have been pruned from the log." />
      ) : (
        <Status busy title="Reading the match" detail="Aligning its clocks and finding its keys." />
      )}
    </main>
  );
}
