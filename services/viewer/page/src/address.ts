// The part of the address after #, and the browser's history of it.
import { useLayoutEffect, useState } from "preact/hooks";
import { queryText } from "./data/feed";

/** All that it takes to show the same view again. */
export type Address = Partial<
  Record<
    | "match"
    | "finding"
    | "source"
    | "seq"
    | "at"
    | "from"
    | "to"
    | "key"
    | "client"
    | "actor"
    | "attribute"
    | "search"
    | "type"
    | "only",
    string
  >
>;

/** Browsers refuse more than about a hundred changes in half a minute. */
const WRITE_EVERY_MS = 320;

let arrival = readAddress();
let onArrival = (): void => {};
let unwritten: Address | undefined;
let resting = false;

function readAddress(): Address {
  return Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value));
}

export function linkTo(address: Address): string {
  return `#${queryText(address)}`;
}

/** Whether it names a place in a match, which the match's opening may not have. */
export function pointsInside({ finding, seq, from }: Address): boolean {
  return (finding ?? seq ?? from) !== undefined;
}

function arrive(): void {
  unwritten = undefined;
  arrival = readAddress();
  onArrival();
}

/** Where the user last went: by a link, Back or Forward, or navigate(). It is a new object each time. */
export function useArrival(): Address {
  const [address, setAddress] = useState(arrival);
  useLayoutEffect(() => {
    onArrival = () => setAddress(arrival);
    addEventListener("popstate", arrive);
    return () => removeEventListener("popstate", arrive);
  }, []);
  return address;
}

/** Brings the address bar up to date at once. */
export function flushAddress(): void {
  if (unwritten) history.replaceState(null, "", linkTo(unwritten));
  unwritten = undefined;
}

function push(address: Address): void {
  flushAddress();
  if (linkTo(address) !== location.hash) history.pushState(null, "", linkTo(address));
}

/** Goes there, and leaves an entry for Back. */
export function navigate(address: Address): void {
  push(address);
  arrive();
}

/** Goes to the address in the bar again, with those changes, and leaves no entry for Back. */
export function revisit(changes: Address = {}): void {
  flushAddress();
  history.replaceState(null, "", linkTo({ ...readAddress(), ...changes }));
  arrive();
}

function flushInTurn(): void {
  resting = unwritten !== undefined;
  flushAddress();
  if (resting) setTimeout(flushInTurn, WRITE_EVERY_MS);
}

/** Records how the view has moved on since the arrival `from`. It is ignored if the user has gone elsewhere. */
export function writeAddress(from: Address, address: Address, isNewEntry: boolean): void {
  if (from !== arrival) return;
  if (isNewEntry) return push(address);
  unwritten = linkTo(address) === location.hash ? undefined : address;
  if (!resting) flushInTurn();
}
