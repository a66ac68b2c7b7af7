// Matches that predict by keys, as traces.

export interface Crowd {
  match?: string;
  clients?: number;
  /** One a second. In each, every client asks for a chain of abilities under new keys, and is refused. */
  rounds?: number;
  /** The abilities of a round. Each is the parent of the next, and costs 10 mana. */
  chain?: string[];
  /** The action that the client fails to undo in that round, if any. Both are numbered from 1. */
  forgets?: (client: number, round: number) => string | undefined;
  /** Fields that no event has. */
  without?: ("time" | "frame")[];
}

/** After a request, in seconds. */
const [REFUSED, REJECTED, ACKNOWLEDGED, CAUGHT_UP] = [0.05, 0.1, 0.65, 0.7];

export type TraceEvent = { source: string; seq: number; type: string } & Record<string, unknown>;

/** playerN owns heroN, which has 100 + N mana. Every source has all the heroes. Events come in order of time. */
export function crowdEvents(crowd: Crowd = {}): TraceEvent[] {
  const { match = "crowd", clients = 16, rounds = 3, chain = ["dash"], forgets, without = [] } = crowd;
  const timed: { source: string; time: number; type: string }[] = [];
  const write = (source: string, time: number, type: string, fields = {}): void =>
    void timed.push({ source, time: Math.round(time * 1e3) / 1e3, type, ...fields });
  const players = Array.from({ length: clients }, (_, place) => place + 1);

  for (const source of ["server", ...players.map((player) => `player${player}`)]) {
    write(source, 0, "source_started", { role: source === "server" ? "server" : "client" });
    for (const player of players) {
      write(source, 0, "attribute_changed", {
        actor: `hero${player}`,
        attribute: "mana",
        base: 100 + player,
      });
      write(source, 0, "attribute_changed", { actor: `hero${player}`, attribute: "rage", base: 0 });
    }
    write(source, rounds + 2, "source_stopped");
  }
  for (let round = 1; round <= rounds; ++round) {
    for (const player of players) {
      const [client, actor, began] = [`player${player}`, `hero${player}`, round + player / 100];
      const links = chain.map((ability, place) => ({
        actor,
        ability,
        key: (round - 1) * chain.length + place + 1,
      }));
      const forgotten = forgets?.(player, round);
      for (const [place, link] of links.entries()) {
        const { key, ability } = link;
        const modifiers = [{ attribute: "mana", op: "add", value: -10 }];
        const cost = {
          handle: key * 2,
          actor,
          effect: `${ability}_cost`,
          origin: "predicted",
          key,
          modifiers,
        };
        write(client, began, "window_opened", { key, parent: place > 0 ? key - 1 : undefined });
        write(client, began, "activation_requested", link);
        write(client, began, "effect_applied", { ...cost, instant: true });
        write("server", began + REFUSED, "activation_refused", { ...link, client });
        write("server", began + ACKNOWLEDGED, "window_opened", { key, client });
        write("server", began + ACKNOWLEDGED, "window_closed", { key, client });
        write(client, began + REJECTED, "activation_rejected", link);
        write(client, began + CAUGHT_UP, "key_caught_up", { key });
        if (forgotten && place === 0)
          write(client, began, "action_predicted", {
            handle: key * 2 + 1,
            action: forgotten,
            key,
            undo_on: "reject",
          });
      }
      for (const { key } of [...links].reverse()) {
        write(client, began, "window_closed", { key });
        write(client, began + REJECTED, "effect_removed", { handle: key * 2, cause: "rollback" });
      }
    }
  }

  const seqs = new Map<string, number>();
  return timed
    .sort((a, b) => a.time - b.time)
    .map(({ time, ...event }) => {
      const seq = (seqs.get(event.source) ?? 0) + 1;
      seqs.set(event.source, seq);
      const frame = without.includes("frame") ? undefined : Math.round(time * 100);
      return { match, seq, frame, time: without.includes("time") ? undefined : time, ...event };
    });
}

export function traceOf(events: object[]): string {
  return events.map((event) => `${JSON.stringify(event)}\n`).join("");
}

/** As the page names the first event that has those fields: "player1 #12". */
export function eventName(events: TraceEvent[], fields: Record<string, unknown>): string {
  const event = events.find((each) => Object.entries(fields).every(([name, value]) => each[name] === value));
  if (!event) throw new Error(`no event has ${JSON.stringify(fields)}`);
  return `${event.source} #${event.seq}`;
}
