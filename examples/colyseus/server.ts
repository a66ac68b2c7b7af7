// node server.js PORT_FILE VARIANT: runs one room, in which the wind knocks runners back, until it is empty.
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type Client, Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { openTrace } from "../recording/trace.mjs";
import { Timeline } from "./adapter.js";
import { Input, Runner, TICK_RATE, Track, type Variant, stepOf } from "./game.js";

const ROUND_TRIP_MILLISECONDS = 120;
const STEPS_BETWEEN_GUSTS = 13;

const [portFile, variant] = process.argv.slice(2) as [string?, Variant?];
if (!portFile || !variant) throw new Error("usage: server.js PORT_FILE VARIANT");
const write = openTrace("server", "server");

const http = createServer();
// With no pings, a client on a busy machine is not taken for dead.
const transport = new WebSocketTransport({ server: http, pingInterval: 0 });
const server = new Server({ transport, greet: false, gracefullyShutdown: false });

class Race extends Room {
  override state = new Track();
  override inputs = this.defineInput(Input);
  private readonly players = new Map<string, { timeline: Timeline; advance: (seconds: number) => void }>();

  override onCreate(): void {
    this.setFixedTimestep(({ dt }) => this.players.forEach(({ advance }) => advance(dt)), TICK_RATE);
  }

  override onJoin({ sessionId }: Client, { name }: { name: string }): void {
    const runner = new Runner({ x: 0, speed: 0, cooldown: 0 });
    const timeline = new Timeline(write, { timeline: name, client: name });
    const step = stepOf(variant as Variant);
    let steps = 0;
    const advance = (seconds: number): void => {
      const inputs = this.inputs.get(sessionId);
      // The mistake: the inputs that are passed over are acknowledged all the same.
      for (const input of variant === "newest-input" ? inputs.drain().slice(-1) : inputs) {
        // No client can predict this.
        if (++steps % STEPS_BETWEEN_GUSTS === 0) runner.speed -= 12;
        timeline.simulate(inputs.consumedCount, input, runner, () => step(runner, input, seconds));
      }
    };
    this.state.runners.set(sessionId, runner);
    this.players.set(sessionId, { timeline, advance });
  }

  override onBeforePatch(): void {
    this.players.forEach(({ timeline }, id) => timeline.confirm(this.inputs.get(id).consumedCount));
  }

  override onLeave({ sessionId }: Client): void {
    this.state.runners.delete(sessionId);
    this.players.delete(sessionId);
  }

  override onDispose(): void {
    setImmediate(() => void server.gracefullyShutdown(false));
  }
}

server.define("race", Race);
server.simulateLatency(ROUND_TRIP_MILLISECONDS);
await server.listen(0, "127.0.0.1");
writeFileSync(portFile, `${(http.address() as AddressInfo).port}\n`);
