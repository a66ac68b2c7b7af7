import type { MatchEvent, Outline } from "./documents";
import { isFile } from "./feed";
import { range, type Reader } from "./reader";

export const FILTERS = ["key", "ability", "actor", "source", "type"] as const;
export type Filter = (typeof FILTERS)[number];

/** An event must have one value of each filter that has any, and the text. Sources are places in the outline. */
export interface Search extends Record<Filter, string[]> {
  text: string;
  /** Why it cannot be made. */
  problem?: string;
}

export interface Hits {
  events: MatchEvent[];
  /** The first slice not yet searched. */
  next: number;
}

const MOST_KEY = 32767;
/** The page's own words for a client's key, "key 12", are a filter too. */
const TERM =
  /(?<!\S)(?:(?<!server )key (\d+)|(key|ability|actor|source|type):("(?:[^"\\]|\\.)*"|\S*))(?!\S)/gi;

/** As it is typed in the box. */
export function termText(filter: Filter, value: string | number): string {
  return `${filter}:${/[\s"]/.test(`${value}`) ? `"${`${value}`.replace(/["\\]/g, "\\$&")}"` : value}`;
}

export function withTerm(typed: string, term: string): string {
  return ` ${typed} `.includes(` ${term} `) ? typed : `${typed} ${term}`.trim();
}

// Only ASCII, as the server does it.
function lowerCase(text: string): string {
  return text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}

/** None if what was typed asks for nothing. */
export function parseSearch(typed: string, { sources }: Outline): Search | undefined {
  const search: Search = { text: "", key: [], ability: [], actor: [], source: [], type: [] };
  const add = (filter: Filter, value: string): void => {
    if (filter === "source") {
      const places = sources.flatMap(({ name, shortName }, place) =>
        value === name || value === shortName ? `${place}` : [],
      );
      if (places.length === 0) search.problem = `No source is named ${value}`;
      search.source.push(...places);
    } else if (filter === "key") {
      const key = /^\d+$/.test(value) ? Number(value) : 0;
      if (key < 1 || key > MOST_KEY) search.problem = `A key is a number from 1 to ${MOST_KEY}`;
      search.key.push(`${key}`);
    } else {
      search[filter].push(value);
    }
  };
  const rest = typed.replace(
    TERM,
    (_, key: string | undefined, filter = "key", value: string = key ?? "") => {
      const unquoted = /^".*"$/.test(value) ? value.slice(1, -1).replace(/\\(.)/g, "$1") : value;
      if (unquoted) add(lowerCase(filter as string) as Filter, unquoted);
      return "";
    },
  );
  search.text = lowerCase(rest.trim().replace(/ +/g, " "));
  return search.text || search.problem || FILTERS.some((filter) => search[filter].length > 0)
    ? search
    : undefined;
}

/** The program has said what the event is about, as it does for `export`. */
export function termsOf(event: MatchEvent): Record<Filter, (string | number | undefined)[]> {
  const { keyNumbers = [], ability, actor, source, fields } = event;
  return { key: keyNumbers, ability: [ability], actor: [actor], source: [source], type: [fields.type] };
}

function fits(search: Search, event: MatchEvent): boolean {
  const terms = termsOf(event);
  const allows = (filter: Filter): boolean =>
    search[filter].length === 0 ||
    terms[filter].some((term) => term !== undefined && search[filter].includes(`${term}`));
  const words = `${event.fields.type} ${event.actor ?? ""} ${event.text} ${event.change ?? ""}`;
  return FILTERS.every(allows) && lowerCase(words).includes(search.text);
}

/** Searches a little further. The server says which slices are worth fetching. */
export async function searchOn(reader: Reader, search: Search, hits: Hits): Promise<Hits> {
  if (search.problem) throw new Error(search.problem);
  const { slices, next } = isFile
    ? { slices: range(hits.next, hits.next + 7).filter((slice) => reader.has(slice)), next: hits.next + 8 }
    : await reader.ask<{ slices: number[]; next: number }>("search", { ...search, slice: hits.next });
  const read = await Promise.all(slices.map((slice) => reader.events(slice)));
  const found = read.flatMap(({ events }) => events.filter((event) => fits(search, event)));
  return { events: [...hits.events, ...found], next };
}
