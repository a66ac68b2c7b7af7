// All that ties Colyseus to Hindsight. A timeline is one player, and a tick is the number of that player's input.
import type { Write } from "../recording/trace.mjs";

/** Colyseus changes its objects in place, so a state must be copied before its step. */
const copy = (value: object): unknown => JSON.parse(JSON.stringify(value));

export class Timeline {
  private confirmed = 0;

  /** A server also names the client that predicts the timeline. */
  constructor(
    private readonly write: Write,
    private readonly names: { timeline: string; client?: string },
  ) {}

  /** Runs `step`, which changes `state`. The tick is `ctx.tick` on a client, and `consumedCount` on a server. */
  simulate<Result>(tick: number, input: object, state: object, step: () => Result): Result {
    const before = copy(state);
    const result = step();
    this.write("tick_simulated", { ...this.names, tick, input, before, after: state });
    return result;
  }

  /** Call it from `onReconcile`, and before a replayed step too: that hook runs only after the replay. */
  confirm(tick: number, state?: object): void {
    if (tick !== this.confirmed) this.write("tick_confirmed", { ...this.names, tick, state });
    this.confirmed = tick;
  }

  cue(tick: number, actor: string, cue: string): void {
    this.write("cue_played", { ...this.names, tick, actor, cue, phase: "executed", origin: "predicted" });
  }
}
