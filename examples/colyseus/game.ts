// The game that both sides simulate: a runner on a line, who can dash.
import { schema, t } from "@colyseus/schema";

export type Variant = "correct" | "unsaved-cooldown" | "replayed-sound" | "newest-input";

export const Input = schema({ move: t.int8(), dash: t.boolean() }, "Input");
// A float64 crosses the wire exactly, so the client restores the very state that the server had.
export const Runner = schema({ x: t.float64(), speed: t.float64(), cooldown: t.uint8() }, "Runner");
export const Track = schema({ runners: t.map(Runner) }, "Track");

export interface Command {
  move: number;
  dash: boolean;
}

export interface Body {
  x: number;
  speed: number;
  cooldown: number;
}

export const TICK_RATE = 30;
const COOLDOWN_TICKS = 10;

/** Gives the step of one runner, which returns whether the runner dashed. */
export function stepOf(variant: Variant): (body: Body, command: Command, seconds: number) => boolean {
  const unsaved = { cooldown: 0 };
  return (body, { move, dash }, seconds) => {
    // The mistake: a rollback restores the body, and nothing else.
    const timer = variant === "unsaved-cooldown" ? unsaved : body;
    const dashes = dash && timer.cooldown === 0;
    timer.cooldown = dashes ? COOLDOWN_TICKS : Math.max(0, timer.cooldown - 1);
    body.speed = body.speed * 0.75 + move * (dashes ? 16 : 2);
    body.x += body.speed * seconds;
    return dashes;
  };
}
