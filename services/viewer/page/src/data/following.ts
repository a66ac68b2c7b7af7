import { useEffect, useState } from "preact/hooks";
import { pointsInside, type Address } from "../address";
import { messageOf, type Loaded } from "../hooks";
import type { Bugs, Findings, ListedMatch, Listing } from "./documents";
import { embeddedDocument, fetchDocument, isFile } from "./feed";
import { Reader } from "./reader";

const POLL_MS = 700;
/** A match that has not grown for so long is no longer taken to be live. */
const SILENCE_MS = 5000;

/** The matches, asked for again and again since a log may be growing. */
export function useListing(): Loaded<Listing> {
  const [loaded, setLoaded] = useState<Loaded<Listing>>({});
  useEffect(() => {
    const poll = async (): Promise<void> => {
      try {
        const value = await (isFile
          ? embeddedDocument<Listing>("matches")
          : fetchDocument<Listing>("matches"));
        setLoaded((old) => (JSON.stringify(old) === JSON.stringify({ value }) ? old : { value }));
      } catch (error) {
        setLoaded((old) => ({ value: old.value, error: messageOf(error) }));
      }
      if (!isFile) setTimeout(() => void poll(), POLL_MS);
    };
    void poll();
  }, []);
  return loaded;
}

/** The bugs, asked for again whenever the listing has changed, but never while the last answer is awaited. */
export function useBugs(listing: Listing): Loaded<Bugs & { isCurrent: boolean }> {
  const [loaded, setLoaded] = useState<Loaded<Bugs> & { of?: Listing; busy?: boolean }>({});
  useEffect(() => {
    if (loaded.busy || loaded.of === listing) return;
    setLoaded({ ...loaded, busy: true });
    (isFile ? embeddedDocument<Bugs>("bugs") : fetchDocument<Bugs>("bugs")).then(
      (value) => setLoaded({ value, of: listing }),
      (error) => setLoaded({ value: loaded.value, error: messageOf(error), of: listing }),
    );
  }, [listing, loaded]);
  return {
    value: loaded.value && { ...loaded.value, isCurrent: loaded.of === listing },
    error: loaded.error,
  };
}

export interface OpenMatch {
  reader?: Reader;
  findings?: Findings;
  error?: string;
  /** It has grown in the last few seconds. */
  isGrowing: boolean;
}

/**
 * Opens the match, and again when it has grown, but never while the last reading is unfinished. After a failure
 * it tries again when the user comes to it anew, or the program answers again.
 */
export function useMatch(listed: ListedMatch, address: Address, online: boolean): OpenMatch {
  const [open, setOpen] = useState<Omit<OpenMatch, "isGrowing">>({});
  const [reading, setReading] = useState({ edition: 0, busy: false });
  const [isGrowing, setGrowing] = useState(false);
  useEffect(() => {
    if (reading.busy) return;
    if (reading.edition === listed.edition) {
      const timer = setTimeout(() => setGrowing(false), SILENCE_MS);
      return () => clearTimeout(timer);
    }
    const { edition } = listed;
    setReading({ edition, busy: true });
    setGrowing(reading.edition !== 0);
    const read = async (): Promise<void> => {
      let reader = await Reader.open(listed, !open.reader && !pointsInside(address));
      if (reader.outline.opening) {
        setOpen({ reader });
        reader = await Reader.open(listed, false);
      }
      if (!open.findings) setOpen({ reader });
      // Putting the evidence into words takes the server two more passes, so it comes last.
      for (const narrated of open.findings ? [true] : [false, true])
        setOpen({ reader, findings: await reader.findings(narrated) });
    };
    read()
      .catch((error) => setOpen((old) => ({ ...old, error: messageOf(error) })))
      .finally(() => setReading({ edition, busy: false }));
    return undefined;
  }, [listed.edition, reading]);
  useEffect(() => {
    if (!open.error || !online) return;
    setOpen({ ...open, error: undefined });
    setReading({ edition: 0, busy: false });
  }, [address, online]);
  return { ...open, isGrowing };
}
