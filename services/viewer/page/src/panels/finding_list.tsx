import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Controls } from "../controls";
import type { Bug, Findings, PlacedFinding } from "../data/documents";
import type { Unit } from "../data/reader";
import { useLatest } from "../hooks";
import { moveThroughList } from "../keyboard";
import { counted, dotted, moment, numeral } from "../wording";
import { BugName } from "./bug_list";
import { FindingDetail } from "./finding_detail";
import { Status } from "./status";

const FIRST_FINDINGS = 4;

interface FindingProps {
  placed: PlacedFinding;
  unit: Unit;
  choose: (placed: PlacedFinding) => void;
  /** Its detail, if it is the chosen one. */
  children?: ComponentChildren;
}

function Finding({ placed, unit, choose, children }: FindingProps) {
  const { finding, place, client, actor } = placed;
  const isChosen = children !== undefined;
  return (
    <article aria-current={isChosen} data-finding={finding.id}>
      <button class="summary" tabIndex={isChosen ? 0 : -1} onClick={() => choose(placed)}>
        <span class="heading">
          <b class="clipped">
            {dotted(finding.source, client !== finding.source && client && `for ${client}`, actor)}
          </b>
          <small>{moment(unit, place.time) || `#${finding.seq}`}</small>
        </span>
        {finding.message}
        {Boolean(finding.repeats) && (
          <span class="quiet"> (and {numeral(finding.repeats ?? 0)} more like it)</span>
        )}
      </button>
      {children}
    </article>
  );
}

interface GroupProps {
  controls: Controls;
  bug: Bug;
  /** In the match's order. */
  members: PlacedFinding[];
  /** If it is one of them. */
  chosen?: PlacedFinding;
  /** Its place among all that are listed, or -1. */
  place: number;
  isTabStop: boolean;
}

/** The findings of one bug. */
function Group({ controls, bug, members, chosen, place, isTabStop }: GroupProps) {
  const [isOpen, setOpen] = useState(chosen !== undefined);
  const [showsAll, setShowsAll] = useState(false);
  useEffect(() => setOpen((was) => was || chosen !== undefined), [chosen?.finding.id]);
  const latest = useLatest(controls);
  const shared = {
    unit: controls.reader.unit,
    choose: (placed: PlacedFinding) => latest.current.choose(placed),
  };
  // There may be hundreds, and a step changes none but the chosen one.
  const closed = useMemo(
    () => members.map((placed) => <Finding key={placed.finding.id} placed={placed} {...shared} />),
    [members],
  );
  const rows = members.flatMap((placed, row) => {
    if (!isOpen || (placed !== chosen && !showsAll && row >= FIRST_FINDINGS)) return [];
    if (placed !== chosen) return closed[row];
    return (
      <Finding key={placed.finding.id} placed={placed} {...shared}>
        <FindingDetail controls={controls} placed={placed} place={place} />
      </Finding>
    );
  });
  return (
    <div class="group" data-fingerprint={bug.fingerprint}>
      <button
        class="row"
        aria-expanded={isOpen}
        tabIndex={isTabStop ? 0 : -1}
        onClick={() => setOpen(!isOpen)}
      >
        <BugName bug={bug} />
        <span class="badge">{numeral(bug.count)}</span>
      </button>
      {rows}
      {isOpen && members.length > FIRST_FINDINGS && (
        <button class="more" tabIndex={-1} onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? "Show fewer" : `Show all ${numeral(members.length)}`}
        </button>
      )}
      {isOpen && rows.length === members.length && bug.count > members.length && (
        <p class="quiet">
          {counted(bug.count - members.length, "more finding")}. hindsight verify lists them all.
        </p>
      )}
    </div>
  );
}

/** A finding that was linked to may be of a bug that is not listed. */
function bugOf({ finding: { fingerprint, rule, severity } }: PlacedFinding): Bug {
  return { fingerprint, rule, severity, concerns: [], count: 1, players: 0 };
}

interface Props {
  controls: Controls;
  checked?: Findings;
  findings: PlacedFinding[];
  chosen?: PlacedFinding;
  /** The match could not be read to its end. */
  hasFailed: boolean;
}

export function FindingList({ controls, checked, findings, chosen, hasFailed }: Props) {
  const { errors = 0, warnings = 0, problem, verdict } = checked ?? {};
  const groups = useMemo(() => {
    const inOrder = findings.toSorted((a, b) => a.place.rank - b.place.rank);
    const bugs = new Map(checked?.bugs.map((bug) => [bug.fingerprint, bug]));
    for (const placed of findings)
      if (!bugs.has(placed.finding.fingerprint)) bugs.set(placed.finding.fingerprint, bugOf(placed));
    const members = Map.groupBy(inOrder, ({ finding }) => finding.fingerprint);
    return [...bugs.values()].map((bug) => ({ bug, members: members.get(bug.fingerprint) ?? [] }));
  }, [findings]);
  const unlisted = errors + warnings - groups.reduce((sum, { bug }) => sum + bug.count, 0);
  const place = chosen && checked ? checked.findings.indexOf(chosen) : -1;
  return (
    <section class="findings" aria-label="Findings">
      <h2>
        Findings{" "}
        <span class="quiet">
          {errors + warnings > 0 && `${counted(errors, "error")}, ${counted(warnings, "warning")}`}
        </span>
      </h2>
      <div class="scrolls" onKeyDown={moveThroughList}>
        {!checked && !hasFailed && <Status busy title="Checking the match" />}
        {(problem || (hasFailed && !checked)) && (
          <Status failed title="The match could not be checked" detail={problem} />
        )}
        {checked && !problem && errors + warnings === 0 && (
          <Status
            title="No findings"
            detail={verdict === "clean" ? "No rule was broken." : "No rule was broken in what was recorded."}
          />
        )}
        {groups.map(({ bug, members }, row) => {
          const own = chosen?.finding.fingerprint === bug.fingerprint ? chosen : undefined;
          const isTabStop = chosen ? own !== undefined : row === 0;
          return (
            <Group key={bug.fingerprint} {...{ controls, bug, members, chosen: own, place, isTabStop }} />
          );
        })}
        {unlisted > 0 && (
          <p class="quiet">{counted(unlisted, "finding")} of other bugs. hindsight triage lists them all.</p>
        )}
      </div>
    </section>
  );
}
