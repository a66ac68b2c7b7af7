// node client.js VARIANT PORT: a bot that runs to and fro, predicted and reconciled by @colyseus/sdk.
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@colyseus/sdk";
import { Predict } from "@colyseus/sdk/predict";
import { openTrace } from "../recording/trace.mjs";
import { Timeline } from "./adapter.js";
import { type Body, Input, Track, type Variant, stepOf } from "./game.js";

// Longer than a tick, so that some frames send two inputs.
const FRAME_MILLISECONDS = 50;
// It waits for a slow server, since Colyseus drops the inputs that its buffers have no room for.
const MOST_UNCONFIRMED = 9;

const [variant, port] = process.argv.slice(2) as [Variant?, string?];
if (!variant || !port) throw new Error("usage: client.js VARIANT PORT");
const name = "alice";
const timeline = new Timeline(openTrace(name, "client"), { timeline: name });

const room = await new Client(`http://127.0.0.1:${port}`).joinOrCreate("race", { name }, Track);
room.reconnection.enabled = false;
let connected = true;
room.onLeave(() => (connected = false));
const nextFrame = async (): Promise<void> => {
  await sleep(FRAME_MILLISECONDS);
  if (!connected) throw new Error("the server has gone");
};
// The state is empty until the server's first message.
const track = room.state as Partial<InstanceType<typeof Track>>;
let runner: Body | undefined;
while (!(runner = track.runners?.get(room.sessionId))) await nextFrame();
const authority = runner;

const input = room.input({ type: Input, mode: "reliable" });
const predict = Predict.get(room);
const step = stepOf(variant);
let replayedDashes = 0;
predict.reconciler(authority, {
  input,
  step({ tick, dt, isReplay }, body, command) {
    if (isReplay) timeline.confirm(input.lastProcessed, authority);
    const dashed = timeline.simulate(tick, command, body, () => step(body, command, dt));
    // The mistake: the player heard this dash when it was first predicted.
    if (dashed && (!isReplay || variant === "replayed-sound")) timeline.cue(tick, name, "whoosh");
    if (dashed && isReplay) ++replayedDashes;
  },
  onReconcile: (tick) => timeline.confirm(tick, authority),
});

// It plays until rollbacks have crossed a few dashes, however long that takes on a busy machine.
const playing = (): boolean => input.sentCount < 90 || replayedDashes < 3;
while (playing() || input.pendingCount > 0) {
  await nextFrame();
  for (let due = predict.tick(); due > 0 && playing() && input.pendingCount < MOST_UNCONFIRMED; --due) {
    input.data.move = input.sentCount % 60 < 30 ? 1 : -1;
    input.data.dash = true;
    input.send();
  }
}
await room.leave();
