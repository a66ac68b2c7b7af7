import "uplot/dist/uPlot.min.css";
import "./styles/frame.css";
import "./styles/lists.css";
import "./styles/panels.css";
import "./styles/timeline.css";

import { render } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { revisit, useArrival, type Address } from "./address";
import type { Listing } from "./data/documents";
import { useListing } from "./data/following";
import { MatchView } from "./match_view";
import { BugList } from "./panels/bug_list";
import { Header } from "./panels/header";
import { MatchList } from "./panels/match_list";
import { Notice, Status } from "./panels/status";

/** Stands in for a match, or for the bugs of many. */
function Absence({ listing, error, name }: { listing?: Listing; error?: string; name?: string }) {
  if (error && !listing) return <Status failed title="The matches could not be read" detail={error} />;
  if (listing?.matches.length === 0)
    return (
      <Status
        busy
        title="Waiting for events"
        detail="The log is empty. Matches appear here as they are recorded."
      />
    );
  if (listing && name)
    return <Status title={`There is no match called ${name}`} detail="Choose one from the list." />;
  return <Status busy title="Loading" />;
}

/** After the program is started again, nothing that was read holds. The view is made afresh from its address. */
function useRestarts(instance: string | undefined, address: Address): boolean {
  const known = useRef({ instance, address });
  const hasRestarted = known.current.instance !== undefined && instance !== known.current.instance;
  const isStale = hasRestarted && address === known.current.address;
  if (!isStale) known.current = { instance, address };
  useLayoutEffect(() => {
    if (isStale) revisit();
  }, [isStale]);
  return isStale;
}

function App() {
  const { value: listing, error } = useListing();
  const address = useArrival();
  const isStale = useRestarts(listing?.instance, address);
  const matches = listing?.matches ?? [];
  const match = matches.find(({ name }) => name === address.match);
  const only = matches.length === 1 && !address.match ? matches[0]?.name : undefined;
  useLayoutEffect(() => {
    if (only !== undefined) revisit({ match: only });
  }, [only, address]);

  return (
    <>
      <Header match={match} hasOthers={matches.length > 1} />
      {listing && (error || listing.problem) && <Notice text={error ?? listing.problem} />}
      <div class="body">
        {match && !isStale ? (
          <MatchView
            key={`${listing?.instance} ${match.name}`}
            listed={match}
            address={address}
            online={!error}
          />
        ) : listing && matches.length > 1 && !address.match ? (
          <BugList key={listing.instance} listing={listing} />
        ) : (
          <main>
            <Absence listing={listing} error={error} name={match ? undefined : address.match} />
          </main>
        )}
        <MatchList matches={matches} chosen={address.match} />
      </div>
    </>
  );
}

render(<App />, document.getElementById("app") ?? document.body);
