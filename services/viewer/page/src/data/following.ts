import { useEffect, useState } from "preact/hooks";
import { readAddress } from "../address";
import { messageOf, type Loaded } from "../hooks";
import type { Findings, ListedMatch, Listing } from "./documents";
import { embeddedDocument, fetchDocument, isFile } from "./feed";
import { Reader } from "./reader";

const POLL_MS = 700;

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

export interface OpenMatch {
  reader?: Reader;
  findings?: Findings;
  error?: string;
  /** It has grown since it was opened. */
  grew?: boolean;
}

/** Opens the match, and again when it has grown, but never while the last reading is unfinished. */
export function useMatch(listed: ListedMatch): OpenMatch {
  const [open, setOpen] = useState<OpenMatch>({});
  const [reading, setReading] = useState({ edition: 0, busy: false });
  useEffect(() => {
    if (reading.busy || reading.edition === listed.edition) return;
    const { edition } = listed;
    setReading({ edition, busy: true });
    const read = async (): Promise<void> => {
      // The opening is of no use to an address that points somewhere in the match.
      const { match, seq, finding } = readAddress();
      let reader = await Reader.open(listed, !open.reader && !(match === listed.name && (seq ?? finding)));
      if (reader.outline.opening) {
        setOpen({ reader });
        reader = await Reader.open(listed, false);
      }
      if (!open.reader) setOpen({ reader });
      // Putting the evidence into words takes the server two more passes, so it comes last.
      for (const narrated of open.findings ? [true] : [false, true]) {
        setOpen({ reader, findings: await reader.findings(narrated), grew: reading.edition !== 0 });
      }
    };
    read()
      .catch((error) => setOpen((old) => ({ ...old, error: messageOf(error) })))
      .finally(() => setReading({ edition, busy: false }));
  }, [listed.edition, reading]);
  return open;
}
