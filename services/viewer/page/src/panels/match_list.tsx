import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { navigate } from "../address";
import type { ListedMatch } from "../data/documents";
import { moveThroughList } from "../keyboard";
import { reveal } from "../scrolling";
import { byName, numeral } from "../wording";
import { VerdictBadge } from "./status";

const PAGE = 200;

/** In the order in which they are listed, each with its tone. */
const STANDINGS = {
  unreadable: "error",
  "with errors": "error",
  incomplete: "warning",
  "with warnings": "warning",
  clean: "good",
  unchecked: "",
};
type Standing = keyof typeof STANDINGS;
const ORDER = Object.keys(STANDINGS) as Standing[];

function standingOf({ verdict, warnings }: ListedMatch): Standing {
  if (verdict === "clean" && warnings) return "with warnings";
  return verdict === "violations" ? "with errors" : (verdict ?? "unchecked");
}

export function MatchList({ matches, chosen }: { matches: ListedMatch[]; chosen?: string }) {
  const [filter, setFilter] = useState("");
  const [only, setOnly] = useState<Standing>();
  const [wanted, setWanted] = useState(PAGE);
  const byStanding = useMemo(() => {
    const named = matches.filter(({ name }) => name.toLowerCase().includes(filter.toLowerCase()));
    return Map.groupBy(
      named.sort((a, b) => byName(a.name, b.name)),
      standingOf,
    );
  }, [matches, filter]);
  const fitting = (only ? [only] : ORDER).flatMap((standing) => byStanding.get(standing) ?? []);
  const shown = fitting.filter(({ name }, place) => place < wanted || name === chosen);
  const tabStop = shown.find(({ name }) => name === chosen) ?? shown[0];
  const hasMany = matches.length > 6;

  const rows = useRef<HTMLDivElement>(null);
  useEffect(() => {
    reveal(rows.current?.querySelector("[aria-current=true]"));
  }, [chosen, matches.length > 0]);

  return (
    <nav
      class={matches.some(({ name }) => name === chosen) ? "matches chosen" : "matches"}
      aria-label="Matches"
    >
      <h2>
        Matches <span class="quiet">{numeral(matches.length)}</span>
        {hasMany && (
          <input
            type="search"
            placeholder="Filter"
            aria-label="Filter the matches"
            value={filter}
            onInput={(event) => setFilter(event.currentTarget.value)}
          />
        )}
      </h2>
      {hasMany && (
        <div class="standings">
          {ORDER.filter((standing) => byStanding.has(standing) || standing === only).map((standing) => (
            <button
              key={standing}
              class={`badge ${STANDINGS[standing]}`}
              aria-pressed={standing === only}
              title="List only these"
              onClick={() => setOnly(standing === only ? undefined : standing)}
            >
              {numeral(byStanding.get(standing)?.length ?? 0)} {standing}
            </button>
          ))}
        </div>
      )}
      <div class="scrolls" ref={rows} onKeyDown={moveThroughList}>
        {shown.map((match) => (
          <button
            key={match.name}
            class="row"
            aria-current={match.name === chosen}
            tabIndex={match === tabStop ? 0 : -1}
            title={match.name}
            onClick={() => navigate({ match: match.name })}
          >
            <span class="clipped">{match.name}</span>
            <VerdictBadge of={match} />
          </button>
        ))}
        {fitting.length > shown.length && (
          <button class="more" onClick={() => setWanted(wanted * 2)}>
            Show more: {numeral(fitting.length - shown.length)} are not listed
          </button>
        )}
        {hasMany && fitting.length === 0 && <p class="quiet">No match fits.</p>}
      </div>
    </nav>
  );
}
