import "uplot/dist/uPlot.min.css";
import "./styles/frame.css";
import "./styles/panels.css";
import "./styles/timeline.css";

import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { readAddress } from "./address";
import type { ListedMatch, Listing } from "./data/documents";
import { useListing } from "./data/following";
import { MatchView } from "./match_view";
import { Header } from "./panels/header";
import { MatchList } from "./panels/match_list";
import { Notice, Status } from "./panels/status";

function worstOf({ matches }: Listing): ListedMatch | undefined {
  return matches.find(({ errors }) => errors) ?? matches.find(({ warnings }) => warnings) ?? matches[0];
}

function App() {
  const { value: listing, error } = useListing();
  const [chosen, setChosen] = useState({ name: readAddress().match, visit: 0 });
  const choose = (name?: string): void => setChosen(({ visit }) => ({ name, visit: visit + 1 }));
  const name = chosen.name ?? (listing && worstOf(listing)?.name);
  const match = listing?.matches.find((each) => each.name === name);

  // Verdicts come in one by one. A worse match takes this one's place until the user sets to work on it.
  useEffect(() => {
    const stay = (): void => setChosen((old) => (old.name ? old : { ...old, name }));
    if (match?.errors) stay();
    const listening = new AbortController();
    for (const type of ["pointerdown", "keydown", "wheel"]) addEventListener(type, stay, listening);
    return () => listening.abort();
  }, [name, match?.errors]);
  useEffect(() => addEventListener("hashchange", () => choose(readAddress().match)), []);

  const list = listing && <MatchList matches={listing.matches} chosen={name} choose={choose} />;
  return (
    <>
      <Header match={match} />
      {listing && (error || listing.problem) && <Notice text={error ?? listing.problem} />}
      {match ? (
        <MatchView key={`${chosen.visit} ${match.name}`} listed={match} list={list} />
      ) : (
        <div class="body">
          <aside>{list}</aside>
          {!listing ? (
            <Status
              busy={!error}
              failed={error !== undefined}
              title={error ? "The matches could not be read" : "Loading"}
              detail={error}
            />
          ) : listing.matches.length === 0 ? (
            <Status
              busy
              title="Waiting for events"
              detail="The log is empty. Matches appear here as they are recorded."
            />
          ) : (
            <Status title={`There is no match called ${name}`} detail="Choose one from the list." />
          )}
        </div>
      )}
    </>
  );
}

render(<App />, document.getElementById("app") ?? document.body);
