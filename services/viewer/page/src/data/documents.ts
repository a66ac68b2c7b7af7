// What services/viewer/documents.hpp writes. A rank is an event's place in the match's one order, a source is
// its place in the outline, and every time is on the aligned clock.

export interface Verdict {
  verdict?: "clean" | "incomplete" | "violations" | "unreadable";
  errors?: number;
  warnings?: number;
  problem?: string;
}

export interface ListedMatch extends Verdict {
  name: string;
  edition: number;
}

export interface Listing {
  /** It changes when the program is started again. */
  instance: string;
  problem: string;
  matches: ListedMatch[];
}

export interface Source {
  name: string;
  /** Without the suffix that a live publisher adds. */
  shortName: string;
  role?: "client" | "server";
  /** The one that dealt with this client. */
  server?: number;
  stopped: boolean;
  /** Whether it has any. */
  keys: boolean;
  ticks: boolean;
  /** It has no clock, and each of these stands for a sixtieth of a second. */
  timedBy?: "frame" | "event";
  /** The aligned time at which its own clock, or its frame, was 0. */
  offset: number;
  uncertainty?: number;
}

export interface Actor {
  name: string;
  /** The clients that were granted its abilities, or asked to use one. */
  owners: string[];
  /** Those that change most come first. */
  attributes: string[];
  /** When they first changed, and last. */
  from: number;
  to: number;
}

export interface Outline {
  name: string;
  edition: number;
  /** It holds only the start of a long match, whose whole is still being read. */
  opening: boolean;
  events: number;
  duration: number;
  sliceEvents: number;
  sliceTimes: number[];
  sources: Source[];
  /** Those that have an owner first, and then the busiest. A match may have more of these two. */
  actors: Actor[];
  abilities: string[];
  types: string[];
}

export interface Place {
  rank: number;
  time: number;
}

export interface Evidence {
  source: string;
  seq: number;
  text?: string;
  change?: string;
  site?: string;
}

export interface PlacedFinding {
  finding: {
    id: string;
    fingerprint: string;
    rule: string;
    severity: "error" | "warning";
    source: string;
    seq: number;
    key?: number;
    actor?: string;
    attribute?: string;
    timeline?: string;
    fields?: string[];
    repeats?: number;
    message: string;
    state?: string;
    cause: string;
    help: string;
    evidence: Evidence[];
    related?: Evidence[];
  };
  /** The one that it names, or else its key's. */
  actor?: string;
  /** The one whose key or tick it is about. */
  client?: string;
  place: Place;
  /** For the evidence, and then the related events. */
  cited: Place[];
}

/** All the findings that have one fingerprint. */
export interface Bug {
  fingerprint: string;
  rule: string;
  severity: "error" | "warning";
  /** What else the fingerprint rests on. */
  concerns: [name: string, value: string][];
  count: number;
  players: number;
}

/** A bug over all the matches. The words are its best example's. */
export interface TriagedBug extends Bug {
  matches: number;
  message: string;
  cause: string;
  /** One in each match, the best first. */
  examples: { match: string; finding: string; count: number }[];
}

export interface Bugs {
  count: number;
  /** The worst, worst first. */
  bugs: TriagedBug[];
}

export interface Findings extends Verdict {
  absent?: "client" | "server";
  shortfalls: { source: string; reason: string; unchecked: number; ended: boolean }[];
  /** Checks that were not made for some other reason. */
  skipped: { source: string; reason: string; rules: string[] }[];
  /** Worst first. */
  bugs: Bug[];
  /** The first is the worst bug's example. */
  findings: PlacedFinding[];
}

/** What a step or a confirmation did to its timeline. */
export interface Tick {
  /** As text, since it may be too large for a number. */
  number: string;
  /** A rollback is the first step of a replay. */
  kind: "advance" | "rollback" | "replay" | "confirmation";
  timeline: string;
  client?: string;
  /** Of the timeline, among those of its source. */
  label: string;
  /** For a step that is simulated again: the ticks from it to the newest, with both. Otherwise 0. */
  depth: number;
  unconfirmed: number;
}

export interface MatchEvent extends Place {
  source: number;
  seq: number;
  frame: number;
  text: string;
  /** These three are what `export` filters by. */
  actor?: string;
  ability?: string;
  keyNumbers?: number[];
  change?: string;
  /** The `id` of a key. */
  key?: number;
  tick?: Tick;
  /** The actor's attributes that it touched, as they were after it. */
  values?: [string, number][];
  fields: { type: string } & Record<string, unknown>;
}

export type Outcome =
  | "pending"
  | "needed no answer"
  | "caught up"
  | "confirmed"
  | "rejected"
  | "rejected with its parent"
  | "void"
  | "dropped";

/** One issue of a client's key, as one source saw it. */
export interface Key {
  source: number;
  /** Within the source, as is `parent`. */
  id: number;
  parent?: number;
  /** These two are the same on both sides. */
  client: string;
  issue: number;
  number: number;
  ability: string;
  actor: string;
  data: boolean;
  outcome: Outcome;
  rank: number;
  from: number;
  /** Its last answer, which may come after the one that decided its outcome. */
  to: number;
  decided?: Place;
}

export type KeyName = Pick<Key, "client" | "issue">;

export interface MessageEnd extends Place {
  source: number;
  key: number;
}

export interface Message {
  kind: "request" | "verdict" | "catch-up" | "data";
  sent: MessageEnd;
  received: MessageEnd;
}

export interface Slice {
  /** Before its first event. */
  values: { source: number; actor: string; attribute: string; value: number }[];
  events: MatchEvent[];
  keys: Key[];
  messages: Message[];
}

/** A stretch of time in equal columns. */
export interface Digest {
  from: number;
  to: number;
  /** For each source and column, how the keys that began there ended. */
  keys: [confirmed: number, pending: number, rejected: number][][];
  /** The same for ticks, with no columns for a source that has none. */
  ticks: [events: number, deepest: number, unconfirmed: number][][];
  /** A column holds the least, the most and the last value; or the one that it kept; or none. */
  series: { source: number; actor: string; attribute: string; columns: number[][] }[];
}

export interface Line {
  /** An "unlisted" line says that some names were left out, and its own name is their kind. */
  kind: "attribute" | "tag" | "effect" | "action" | "ability" | "unlisted";
  name: string;
  value: string;
  base?: string;
  assumed?: boolean;
  min?: string;
  max?: string;
  parts?: { effect: string; op: string; value: string; predicted: boolean }[];
  more?: number;
  /** The places of earlier lines that count as the same value. */
  agrees?: number[];
}

export interface PendingKeys {
  waiting: number;
  newest: number[];
}

/** A part of an input or a state. Two are the same if their digests are. */
export type Leaf = [path: string, text: string, digest: number];

export interface States {
  /** Places in `tickValues`. A confirmation's state is under `after`. */
  ticks: { rank: number; input?: number; before?: number; after: number }[];
  tickValues: Leaf[][];
  lines: Line[];
  /** Each replaces the last of its source and actor. Those of rank -1 come before the slice. */
  changes: ({ source: number; rank: number } & ({ actor: string; lines: number[] } | PendingKeys))[];
}
