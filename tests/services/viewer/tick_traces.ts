// Matches that predict by ticks, as traces.

const TICKS = 60;
/** Each tick that is a multiple of this was mispredicted, and is rolled back three ticks later. */
const SURPRISES = 10;

/** Two peers that record no times. With `faultAt`, p1's armour is wrong from that tick on. */
export function peersTrace({ ticks = TICKS, timeline = "world", faultAt = Infinity } = {}): string {
  const lines: string[] = [];
  for (const [source, firstFrame] of [["p0", 1] as const, ["p1", 200] as const]) {
    let frame = 0;
    const write = (type: string, fields = {}): void =>
      void lines.push(JSON.stringify({ source, frame, type, ...fields }));
    // A checksum that a double cannot hold, and that differs from the next only in its last digit.
    const state = (tick: number, known: number) => ({
      x: tick,
      sum: `@900719925474099300${Math.floor(Math.max(0, Math.min(tick, known)) / SURPRISES) % 10}@`,
      armour: source === "p1" && tick >= faultAt ? 1 : 0,
    });
    const simulate = (tick: number, known: number): void => {
      const input = tick % SURPRISES === 0 && tick <= known ? "punch" : "idle";
      write("tick_simulated", {
        timeline,
        tick,
        input,
        before: state(tick - 1, known),
        after: state(tick, known),
      });
    };
    write("source_started", { role: "client" });
    for (let tick = 1; tick <= ticks; ++tick) {
      frame = firstFrame + tick;
      const known = tick - 3;
      if (known > 0 && known % SURPRISES === 0)
        for (let again = known; again < tick; ++again) simulate(again, known);
      simulate(tick, known);
      if (known > 0) write("tick_confirmed", { timeline, tick: known });
    }
    write("source_stopped");
  }
  return lines.join("\n").replace(/"@|@"/g, "");
}
