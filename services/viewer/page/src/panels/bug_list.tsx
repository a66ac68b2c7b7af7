import { useState } from "preact/hooks";
import { linkTo } from "../address";
import type { Bug, Listing, TriagedBug } from "../data/documents";
import { isFile } from "../data/feed";
import { useBugs } from "../data/following";
import { counted, dotted, numeral } from "../wording";
import { Status } from "./status";

const FIRST_EXAMPLES = 4;

/** What its fingerprint rests on. */
export function BugName({
  bug: { rule, severity, concerns },
}: {
  bug: Pick<Bug, "rule" | "severity" | "concerns">;
}) {
  return (
    <span class="bug-name">
      <span class={`rule ${severity}`} title={severity}>
        {rule}
      </span>
      {concerns.map(([name, value]) => (
        <span>
          {" "}
          <span class="quiet">{name}</span> {value}
        </span>
      ))}
    </span>
  );
}

function BugCard({ bug, held }: { bug: TriagedBug; held: Set<string> }) {
  const [showsAll, setShowsAll] = useState(false);
  const examples = bug.examples.filter(({ match }) => held.has(match));
  const shown = showsAll ? examples : examples.slice(0, FIRST_EXAMPLES);
  const unlisted = bug.matches - examples.length;
  return (
    <article class="card bug" data-fingerprint={bug.fingerprint}>
      <h3 class="heading">
        <BugName bug={bug} />
        <span class="quiet">
          {dotted(
            `${counted(bug.count, "finding")} in ${counted(bug.matches, "match", "matches")}`,
            bug.players > 0 && counted(bug.players, "player"),
          )}
        </span>
      </h3>
      <p>{bug.message}</p>
      <p class="quiet">Likely cause: {bug.cause}</p>
      <div class="examples">
        {shown.map(({ match, finding, count }) => (
          <a key={match} href={linkTo({ match, finding })} title={`${counted(count, "finding")} in ${match}`}>
            <span class="clipped">{match}</span> <small>×{numeral(count)}</small>
          </a>
        ))}
        {examples.length > FIRST_EXAMPLES && (
          <button class="link" onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? "fewer" : `${numeral(examples.length - shown.length)} more`}
          </button>
        )}
        {shown.length === examples.length && unlisted > 0 && (
          <span class="quiet">
            {counted(unlisted, "match", "matches")} not {isFile ? "in this file" : "listed"}
          </span>
        )}
        <small class="fingerprint" title="Its fingerprint, for a baseline">
          {bug.fingerprint}
        </small>
      </div>
    </article>
  );
}

/** The distinct bugs of all the matches, as `hindsight triage` gives them. */
export function BugList({ listing }: { listing: Listing }) {
  const { value, error } = useBugs(listing);
  const { matches } = listing;
  const having = (verdict?: string): number => matches.filter((match) => match.verdict === verdict).length;
  const isChecking = having(undefined) > 0 || !value?.isCurrent;
  const held = new Set(matches.map(({ name }) => name));
  const doubts = dotted(
    ...[undefined, "incomplete", "unreadable"].map(
      (verdict) =>
        having(verdict) > 0 &&
        `${counted(having(verdict), "match", "matches")} ${verdict ?? "still to check"}`,
    ),
  );
  return (
    <main class="bugs" aria-label="Bugs" aria-busy={isChecking}>
      <h2>
        {value ? counted(value.count, "distinct bug") : "Bugs"} <span class="quiet">{doubts}</span>
      </h2>
      {value?.bugs.map((bug) => (
        <BugCard key={bug.fingerprint} bug={bug} held={held} />
      ))}
      {value && value.count > value.bugs.length && (
        <p class="quiet">
          {counted(value.count - value.bugs.length, "more bug")}. hindsight triage lists them all.
        </p>
      )}
      {error ? (
        <Status failed title="The bugs could not be listed" detail={error} />
      ) : value?.count ? null : isChecking ? (
        <Status busy title="Checking the matches" />
      ) : (
        <Status
          title="No findings"
          detail="No rule was broken in what was recorded. Choose a match to look at it."
        />
      )}
    </main>
  );
}
