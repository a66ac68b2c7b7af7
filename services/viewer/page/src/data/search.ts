import type { MatchEvent } from "./documents";
import { isFile } from "./feed";
import { range, type Reader } from "./reader";

export interface Search {
  text: string;
  type: string;
  source?: number;
}

export interface Hits {
  events: MatchEvent[];
  /** The first slice not yet searched. */
  next: number;
}

// Only ASCII, as the server does it.
function lowerCase(text: string): string {
  return text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}

function fits(search: Search, event: MatchEvent): boolean {
  const { type } = event.fields;
  return (
    (search.source ?? event.source) === event.source &&
    (search.type === "" || search.type === type) &&
    lowerCase(`${type} ${event.actor ?? ""} ${event.text} ${event.change ?? ""}`).includes(
      lowerCase(search.text),
    )
  );
}

/** Searches a little further. The server says which slices are worth fetching. */
export async function searchOn(reader: Reader, search: Search, hits: Hits): Promise<Hits> {
  const { slices, next } = isFile
    ? { slices: range(hits.next, hits.next + 7).filter((slice) => reader.has(slice)), next: hits.next + 8 }
    : await reader.ask<{ slices: number[]; next: number }>("search", {
        ...search,
        text: lowerCase(search.text),
        slice: hits.next,
      });
  const read = await Promise.all(slices.map((slice) => reader.events(slice)));
  const found = read.flatMap(({ events }) => events.filter((event) => fits(search, event)));
  return { events: [...hits.events, ...found], next };
}
