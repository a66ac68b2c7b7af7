import type { Key, KeyName, MatchEvent, Message, Slice } from "./documents";
import type { Reader } from "./reader";

/** Several slices, joined. */
export interface Stretch {
  slices: { number: number; slice: Slice }[];
  events: MatchEvent[];
  /** By keyId(). */
  keys: Map<string, Key>;
  messages: Message[];
}

export function keyId(source: number, id: number | undefined): string {
  return `${source}:${id}`;
}

export function isSameKey(a: KeyName | undefined, b: KeyName | undefined): boolean {
  return a !== undefined && a.client === b?.client && a.issue === b.issue;
}

export async function readStretch(reader: Reader, numbers: number[]): Promise<Stretch> {
  const slices = await Promise.all(
    numbers.map(async (number) => ({ number, slice: await reader.events(number) })),
  );
  const all = slices.map(({ slice }) => slice);
  const keys = all.flatMap((slice) => slice.keys).sort((a, b) => a.rank - b.rank);
  const messages = all.flatMap((slice) => slice.messages);
  return {
    slices,
    events: all.flatMap((slice) => slice.events),
    keys: new Map(keys.map((key) => [keyId(key.source, key.id), key])),
    messages: [...new Map(messages.map((each) => [`${each.kind}${each.sent.rank}`, each])).values()],
  };
}

/** The key, with its ancestors and descendants, as far as the stretch has them. */
export function chainOf(stretch: Stretch, key: Key): Key[] {
  const parentOf = (child: Key): Key | undefined => stretch.keys.get(keyId(child.source, child.parent));
  let root = key;
  for (let above = parentOf(root); above; above = parentOf(root)) root = above;
  const chain = new Set<Key | undefined>([root]);
  for (const each of stretch.keys.values()) if (chain.has(parentOf(each))) chain.add(each);
  return [...chain].filter((each) => each !== undefined);
}
