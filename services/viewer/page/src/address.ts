import { queryText } from "./data/feed";

/** What the part of the address after # says, which is all that it takes to show the same view again. */
export type Address = Partial<
  Record<
    | "match"
    | "finding"
    | "source"
    | "seq"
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

export function readAddress(): Address {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export function writeAddress(address: Address): void {
  history.replaceState(null, "", `#${queryText(address)}`);
}
