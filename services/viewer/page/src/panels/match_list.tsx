import { useState } from "preact/hooks";
import type { ListedMatch } from "../data/documents";
import { VerdictBadge } from "./status";

const MOST_LISTED = 200;

interface Props {
  matches: ListedMatch[];
  chosen?: string;
  choose: (name: string) => void;
}

export function MatchList({ matches, chosen, choose }: Props) {
  const [filter, setFilter] = useState("");
  const fitting = matches
    .filter(({ name }) => name.toLowerCase().includes(filter.toLowerCase()))
    .sort((a, b) => Number(!a.errors) - Number(!b.errors));
  return (
    <nav class="matches" aria-label="Matches">
      <h2>
        Matches <span class="quiet">{matches.length}</span>
        {matches.length > 6 && (
          <input
            type="search"
            placeholder="Filter"
            aria-label="Filter the matches"
            onInput={(event) => setFilter(event.currentTarget.value)}
          />
        )}
      </h2>
      <div class="scrolls">
        {fitting.slice(0, MOST_LISTED).map((match) => (
          <button
            key={match.name}
            class="row"
            aria-current={match.name === chosen}
            title={match.name}
            onClick={() => choose(match.name)}
          >
            <span class="clipped">{match.name}</span>
            <VerdictBadge of={match} />
          </button>
        ))}
        {fitting.length > MOST_LISTED && (
          <p class="quiet">{fitting.length - MOST_LISTED} more. Filter to find one.</p>
        )}
      </div>
    </nav>
  );
}
